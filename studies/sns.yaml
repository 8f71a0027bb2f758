title: "SNS: Enhancing the Network Embedding Quality with Structural Similarity"
summary: >-
  Lyu, Zhang and Zhang, CIKM 2017. The paper prints curves but no F1 table, so its claims are judged by
  paired intervals over 10 label splits of one trained embedding. As in the paper, the classifier is told
  how many labels each test node has. Plain CBOW, the control that the paper lacks, and the airport graphs,
  whose labels are roles, are additions.

published: [{paper: SNS}]

datasets:
  blogcatalog:
  ppi:
  wikipedia_pos:
  airports_brazil:
  airports_usa:
  les_miserables: {weighted: false}

methods:
  # What the paper leaves open was chosen on BlogCatalog's reserved nodes (docs/methods/sns.md has the search).
  # Its "window 4" is said to reach two steps, and validation agrees that its window of 10 is 5 on each side.
  SNS: &sns
    method: sns
    epochs: 5
    window: 5
    search: {rate: [0.025, 0.05]}
    per_dataset: {blogcatalog: {rate: 0.05}}
  # The best on validation nodes, but not the paper's method, in which c2 exceeds c1 at low degree.
  SNS, small c2: {<<: *sns, c2: 0.05, per_dataset: {blogcatalog: {rate: 0.025}}}
  # Plain CBOW is its limit, and takes its rate.
  CBOW: &cbow {<<: *sns, c2: 0, learn_shares: false, per_dataset: {blogcatalog: {rate: 0.025}}}
  SNS frozen: {<<: *sns, learn_shares: false}
  SNS output: {<<: *sns, vectors: output}
  CBOW output: {<<: *cbow, vectors: output}
  DeepWalk: {method: node2vec} # the paper's DeepWalk has negative sampling and 10 walks of 80
  node2vec:
    method: node2vec
    per_dataset: {blogcatalog: {p: 0.25, q: 0.25}, ppi: {p: 4, q: 1}, wikipedia_pos: {p: 4, q: 0.5}}
  LINE: {method: line}
  SpectralClustering: {method: spectral, dim: 500, component_share: 1}
  S=1, R=9, O=14: &base {method: sns, epochs: 5, window: 5, rate: 0.05}
  S=2: {<<: *base, hops: 2}
  R=1: {<<: *base, peripheral_weight: 1}
  O=72: {<<: *base, orbits: 72}
  walks: {<<: *base, sweep: {walks: [6, 10, 14]}}
  length: {<<: *base, sweep: {length: [40, 80, 100]}}
  window: {<<: *base, sweep: {window: [3, 5, 7]}}
  dimension: {<<: *base, sweep: {dim: [16, 64, 128, 256]}}
  SNS anywhere: {<<: *sns, hops: anywhere}
  SNS anywhere, Euclidean: {<<: *sns, hops: anywhere, distance: euclidean}
  Degree: {method: degree}
  DeepWalk, d=16: {method: node2vec, dim: 16, window: 2}
  node2vec, d=16: {method: node2vec, dim: 16, window: 2, q: 2}
  SNS, d=16: {method: sns, dim: 16, window: 2}

tasks:
  - &figure10
    task: classification
    name: figure10
    datasets: [blogcatalog, ppi, wikipedia_pos]
    methods: [SNS, DeepWalk, node2vec, LINE, SpectralClustering, CBOW, SNS output, CBOW output]
    train_ratios: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    rule: top_k
    C: 1
    scaling: none
    reserve: 0.1 # these nodes choose the rate and are never tested
  - {<<: *figure10, datasets: [blogcatalog], methods: ["SNS, small c2", SNS frozen]}
  - <<: *figure10
    name: similarity
    datasets: [blogcatalog]
    methods: ["S=1, R=9, O=14", S=2, R=1, O=72]
    train_ratios: [0.1, 0.3, 0.5, 0.7, 0.9]
  - <<: *figure10
    name: sensitivity
    datasets: [blogcatalog]
    methods: [walks, length, window, dimension]
    train_ratios: [0.5]
  - task: classification
    name: roles
    datasets: [airports_brazil, airports_usa]
    methods: [SNS, CBOW, SNS anywhere, "SNS anywhere, Euclidean", DeepWalk, Degree]
    train_ratios: [0.2, 0.5, 0.8]

figures:
  - name: training_share
    task: figure10
    methods: [SNS, DeepWalk, node2vec, LINE, SpectralClustering]
    caption: F1 against the training share (the paper's figure 10).
  - name: controls
    task: figure10
    methods: [SNS, DeepWalk, CBOW, "SNS, small c2", SNS frozen, SNS output, CBOW output]
    caption: >-
      SNS without its structural branch (CBOW), with a small one, with frozen shares, and scored by its output vectors
      instead of the input vectors that the paper takes.
  - name: similarity
    task: similarity
    caption: SNS with one of S, R and O changed (figure 11).
  - {name: walks, task: sensitivity, sweep: walks, caption: "Walks a node, at 50% training (figure 11)."}
  - {name: length, task: sensitivity, sweep: length, caption: "Walk length, at 50% training (figure 11)."}
  - {name: window, task: sensitivity, sweep: window, caption: "Window on each side, at 50% training (figure 11)."}
  - {name: dimension, task: sensitivity, sweep: dim, caption: "Dimension, at 50% training (figure 11)."}
  - name: roles
    task: roles
    metric: accuracy
    caption: Airports labelled by their level of activity, under the fair protocol.
  - name: orbits
    analysis: orbit_counts
    dataset: blogcatalog
    caption: BlogCatalog's 73 orbit counts. The table has every node's.
  - name: importance
    analysis: orbit_importance
    dataset: blogcatalog
    published: [{paper: SNS}]
    caption: Importance of each orbit's count to a random forest on BlogCatalog; mean and deviation of 3 forests.
  - name: importance_unit_rows
    analysis: orbit_importance
    dataset: blogcatalog
    options: {unit_rows: true}
    caption: >-
      The same with each node's counts scaled to length 1. The paper mentions no scaling: this one was
      found by trying settings against its table.
  - name: les_miserables
    analysis: groups_apart
    dataset: les_miserables
    methods: ["DeepWalk, d=16", "node2vec, d=16", "SNS, d=16"]
    options:
      groups:
        Myriel's leaves: [Napoleon, CountessDeLo, Geborand, Champtercier, Cravatte, Count, OldMan]
        the barricade:
          [Mabeuf, Enjolras, Combeferre, Prouvaire, Feuilly, Courfeyrac, Bahorel, Bossuet, Joly, MmeHucheloup]
    caption: >-
      Les Misérables and the first two principal components of its vectors (figures 6 to 9). The groups are
      the paper's nodes 1, 4–9 and 57–65, 76; a circle about each group's mean just holds its members.
      The paper calls the second a clique, but it lacks some edges and leaves out Grantaire, who is tied to most of it.
  - name: meetings
    analysis: cooccurrence
    dataset: ppi
    caption: How often two PPI nodes, at most two steps apart, meet within two steps of a walk (section 3).

claims:
  - text: SNS beats all four baselines on BlogCatalog, if narrowly.
    task: figure10
    datasets: blogcatalog
    better: SNS
    than: &baselines [DeepWalk, node2vec, LINE, SpectralClustering]
  - {text: SNS beats them clearly (by a point) on PPI., task: figure10, datasets: ppi, better: SNS, than: *baselines, margin: 0.01}
  - text: SNS beats them clearly (by a point) on POS.
    task: figure10
    datasets: wikipedia_pos
    better: SNS
    than: *baselines
    margin: 0.01
  - {text: "The structural branch is what helps: SNS beats plain CBOW.", task: figure10, better: SNS, than: CBOW}
  - {text: "With a small c2, the best setting on validation nodes, it beats DeepWalk on BlogCatalog (our addition).", task: figure10, datasets: blogcatalog, better: "SNS, small c2", than: DeepWalk}
  - {text: "SNS reaches a Micro-F1 of 0.39 on BlogCatalog, as in figure 11 (at 50% training).", task: figure10, datasets: blogcatalog, metric: micro_f1, train_ratios: 0.5, better: SNS, figure_to_beat: 0.39}
  - text: SNS's output vectors beat the input vectors that the paper takes (our addition).
    task: figure10
    better: SNS output
    than: SNS
  - {text: They beat DeepWalk (our addition)., task: figure10, better: SNS output, than: DeepWalk}
  - {text: They beat plain CBOW's output vectors (our addition)., task: figure10, better: SNS output, than: CBOW output}
  - text: Frozen c1, c2 and s are still good (within a point; tested on BlogCatalog).
    task: figure10
    datasets: blogcatalog
    better: SNS frozen
    than: SNS
    relation: no_worse
    margin: -0.01
  - {text: S = 1 beats S = 2., task: similarity, better: "S=1, R=9, O=14", than: S=2}
  - {text: R = 9 beats R = 1., task: similarity, better: "S=1, R=9, O=14", than: R=1}
  - {text: O = 72 is no better than O = 14., task: similarity, better: "S=1, R=9, O=14", than: O=72, relation: no_worse}
  - text: The window matters little (3 and 7 on each side are within a point of 5).
    task: sensitivity
    pairs:
      - [window (window=3), window (window=5)]
      - [window (window=5), window (window=3)]
      - [window (window=7), window (window=5)]
      - [window (window=5), window (window=7)]
    relation: no_worse
    margin: -0.01
  - text: More and longer walks help.
    task: sensitivity
    pairs: [[walks (walks=14), walks (walks=6)], [length (length=100), length (length=40)]]
  - {text: More dimensions help., task: sensitivity, better: dimension (dim=128), than: [dimension (dim=16), dimension (dim=64)]}
  - text: The gain flattens above 100 dimensions (128 is within a point of 256).
    task: sensitivity
    better: dimension (dim=128)
    than: dimension (dim=256)
    relation: no_worse
    margin: -0.01
  - {text: The orbits rank as in table 1., figure: importance, finding: same_order}
  - {text: The degree is of little importance., figure: importance, finding: degree_least}
  - {text: In every graphlet a peripheral orbit is the most important., figure: importance, finding: peripheral_first}
  - {text: That ranking says something about the labels., figure: importance, finding: from_labels}
  - {text: "With counts scaled to length 1, the orbits rank as in table 1.", figure: importance_unit_rows, finding: same_order}
  - {text: "With that scaling, the ranking says something about the labels.", figure: importance_unit_rows, finding: from_labels}
  - {text: SNS sets apart Myriel's leaves., figure: les_miserables, finding: "Myriel's leaves, last"}
  - {text: DeepWalk and node2vec do not., figure: les_miserables, finding: "Myriel's leaves, not others"}
  - {text: SNS sets apart the barricade., figure: les_miserables, finding: "the barricade, last"}
  - {text: Nodes meet more often in walks the more short paths join them., figure: meetings, finding: paths}
  - {text: Paths through nodes of low degree count for more., figure: meetings, finding: degrees}
  - {text: Structural likeness adds nothing to how often nodes meet., figure: meetings, finding: not_likeness}
  - {text: "Where labels are roles, SNS beats CBOW and DeepWalk (our addition).", task: roles, metric: accuracy, better: SNS, than: [CBOW, DeepWalk]}
  - text: There, similar nodes from anywhere beat similar neighbours (our addition).
    task: roles
    metric: accuracy
    pairs: [[SNS anywhere, SNS], ["SNS anywhere, Euclidean", SNS]]

experiments:
  - name: unit_rows
    figure: importance_unit_rows
    text: >-
      Each node's counts were scaled to length 1 before the forest saw them. The small counts then differ by less
      than scikit-learn's trees can split.
