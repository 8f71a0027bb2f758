title: Demo
summary: >-
  Every method on small graphs that need no download: Zachary's karate club, Les Misérables, and a
  synthetic citation graph with planted topics and made-up text. The graphs are too small to rank
  the methods by; the page shows what a study reports.

datasets: [karate, les_miserables, synthetic_citations]

methods:
  deepwalk: {dim: 32, walks: 20}
  node2vec: {dim: 32, q: 0.5}
  node2vec+neu: {dim: 32, q: 0.5}
  spectral: {dim: 16}
  modularity: {dim: 16}
  edgecluster: {dim: 16}
  DeepWalk in two dimensions: {method: deepwalk, dim: 2}

tasks:
  - {task: classification, datasets: [synthetic_citations], without: [DeepWalk in two dimensions]}
  - {task: link_prediction, datasets: [les_miserables], methods: [node2vec, adamic_adar]}

figures:
  - name: karate
    analysis: communities
    dataset: karate
    methods: [DeepWalk in two dimensions]
    caption: The karate club and its DeepWalk vectors, coloured by modularity communities.
