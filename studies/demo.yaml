title: A tour of nrlflow
summary: >-
  Every method on three small graphs: citations among made-up papers, the characters of Les Misérables,
  and Zachary's karate club. They show what a report holds, and are too small to rank the methods by.

datasets: [synthetic_papers, les_miserables, karate]

methods:
  deepwalk: {dim: 32, walks: 10, length: 80}
  node2vec: {dim: 32}
  node2vec+neu: {dim: 32}
  line: {dim: 32, samples: 500000}
  sns: {dim: 32}
  cane: {dim: 32}
  cene: {dim: 32}
  naive: {dim: 32}
  tadw: {dim: 16}
  grarep: {dim: 24}
  netmf: {dim: 16}
  prone: {dim: 16}
  gf: {dim: 16}
  spectral: {dim: 16}
  modularity: {dim: 16}
  edgecluster: {dim: 16}
  eigenmap: {dim: 16}
  isomap: {dim: 16}
  mds: {dim: 16}
  auto: {dim: 16}
  DeepWalk in two dimensions: {method: deepwalk, dim: 2}

tasks:
  - {task: classification, datasets: [synthetic_papers], without: [DeepWalk in two dimensions]}
  - {task: link_prediction, datasets: [les_miserables], methods: [auto, node2vec, adamic_adar, degree, random]}
  - {task: recommendation, datasets: [synthetic_papers], methods: [auto, node2vec, adamic_adar, degree, random]}
  - {task: visualization, datasets: [synthetic_papers, les_miserables]}

figures:
  - name: karate
    analysis: communities
    dataset: karate
    methods: [DeepWalk in two dimensions]
    caption: The karate club and its DeepWalk vectors, coloured by modularity communities.
