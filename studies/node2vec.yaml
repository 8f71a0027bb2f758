title: "node2vec: Scalable Feature Learning for Networks"
summary: >-
  Grover and Leskovec, KDD 2016. The paper's baselines score far below the same methods in other papers.
  Here each gets the paper's budget and is run properly, so many of their cells are above the published
  ones, and the claims say how much of node2vec's gain is left. The paper averages 10 trainings; a
  classification cell here is 10 label splits of one, and a link cell 3 edge splits, each trained afresh.
  In classification the classifier is told how many labels each test node has.

published: [{paper: node2vec}]

datasets:
  blogcatalog:
  ppi:
  wikipedia_pos:
  ego_facebook:
  astroph:
  les_miserables:

methods:
  node2vec:
    method: node2vec
    # The paper gives its p and q for classification only. For links, validation edges choose them.
    per_dataset: &chosen {blogcatalog: {p: 0.25, q: 0.25}, ppi: {p: 4, q: 1}, wikipedia_pos: {p: 4, q: 0.5}}
    search: {p: [0.25, 1, 4], q: [0.25, 1, 4]}
  DeepWalk: {method: node2vec} # the paper's DeepWalk: p = q = 1, with negative sampling
  LINE:
    method: line
    # The paper's budget, 10 epochs of 800 samples a node, shared between the two orders.
    per_dataset:
      blogcatalog: {samples: 41_248_000}
      ppi: {samples: 15_560_000}
      wikipedia_pos: {samples: 19_108_000}
      ego_facebook: {samples: 16_156_000}
      astroph: {samples: 75_088_000}
  SpectralClustering: {method: spectral, component_share: 1}
  CommonNeighbors: {method: common_neighbours}
  Jaccard: {method: jaccard}
  AdamicAdar: {method: adamic_adar}
  PreferentialAttachment: {method: preferential_attachment}
  node2vec in two epochs: {method: node2vec, epochs: 2, per_dataset: *chosen}
  LINE in one epoch:
    method: line
    per_dataset:
      blogcatalog: {samples: 4_124_800}
      ppi: {samples: 1_556_000}
      wikipedia_pos: {samples: 1_910_800}
      ego_facebook: {samples: 1_615_600}
      astroph: {samples: 7_508_800}
  node2vec searched: {method: node2vec, search: &grid {p: [0.25, 0.5, 1, 2, 4], q: [0.25, 0.5, 1, 2, 4]}}
  bias: {method: node2vec, sweep: *grid}
  return: {method: node2vec, sweep: {p: [0.25, 1, 4]}}
  in-out: {method: node2vec, sweep: {q: [0.25, 1, 4]}}
  dimension: {method: node2vec, sweep: {dim: [16, 32, 64, 128, 256]}}
  walks: {method: node2vec, sweep: {walks: [2, 6, 10, 20]}}
  length: {method: node2vec, sweep: {length: [10, 30, 80, 110]}}
  window: {method: node2vec, sweep: {window: [2, 5, 10, 20]}}

tasks:
  - &table2
    task: classification
    name: table2
    datasets: [blogcatalog, ppi, wikipedia_pos]
    methods: [node2vec, DeepWalk, LINE, SpectralClustering]
    published: [{paper: node2vec, table: "2"}]
    train_ratios: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    rule: top_k
    C: 1
    scaling: none
    reserve: 0
  - &half
    <<: *table2
    name: sensitivity
    datasets: [ppi]
    methods: [bias, dimension, walks, length, window]
    published: []
    train_ratios: [0.5]
  - {<<: *half, name: blog_bias, datasets: [blogcatalog], methods: [return, in-out]}
  - {<<: *half, name: search, methods: [node2vec searched, node2vec, DeepWalk], reserve: 0.1}
  # The paper gives no C and no scaling. These two show how much hangs on them.
  - {<<: *table2, name: weak_penalty, published: [], train_ratios: [0.5], C: 100}
  - {<<: *table2, name: unit_columns, published: [], train_ratios: [0.5], methods: [SpectralClustering], scaling: unit_columns}
  - {<<: *half, name: epochs, datasets: [blogcatalog, ppi, wikipedia_pos], methods: [node2vec in two epochs, LINE in one epoch]}
  - &table4
    task: link_prediction
    name: table4
    datasets: [ego_facebook, astroph]
    methods:
      [CommonNeighbors, Jaccard, AdamicAdar, PreferentialAttachment, SpectralClustering, DeepWalk, LINE, node2vec]
    published: [{paper: node2vec, table: "4"}]
    search_once: true
    split: node2vec
    train_ratios: [0.5]
    negatives: [uniform]
    scorers: [Hadamard, Average, Weighted-L1, Weighted-L2]
  - <<: *table4
    name: cut_at_mean
    methods: &heuristics [CommonNeighbors, Jaccard, AdamicAdar, PreferentialAttachment]
    published: []
    threshold: mean
  - <<: *table4
    name: decisions
    methods: [SpectralClustering, DeepWalk, LINE in one epoch]
    published: []
    threshold: learned
    learn_from: test
  - task: link_prediction
    name: fair
    datasets: [ego_facebook]
    methods: [CommonNeighbors, Jaccard, AdamicAdar, PreferentialAttachment, SpectralClustering, DeepWalk, LINE]
    train_ratios: [0.5]

figures:
  - name: les_miserables
    analysis: walk_bias
    dataset: les_miserables
    caption: >-
      Les Misérables in 16 dimensions, coloured by k-means; a node's area grows with its degree (the paper's
      figure 3). The first of 10 seeds.
  - {name: shares, task: table2, caption: Scores against the share of labelled nodes (figure 4).}
  - {name: bias, task: sensitivity, methods: [bias], sweep: q, metric: macro_f1, caption: "The whole grid of p and q on PPI, with half the nodes labelled."}
  - {name: return, task: blog_bias, sweep: p, caption: "Sensitivity to p at q = 1, with half the nodes labelled (figure 5a)."}
  - {name: in_out, task: blog_bias, sweep: q, caption: Sensitivity to q at p = 1 (figure 5a).}
  - {name: dimension, task: sensitivity, sweep: dim, caption: Sensitivity to the dimension (figure 5a uses BlogCatalog).}
  - {name: walks, task: sensitivity, sweep: walks, caption: Sensitivity to the number of walks a node.}
  - {name: length, task: sensitivity, sweep: length, caption: Sensitivity to the length of a walk.}
  - {name: window, task: sensitivity, sweep: window, caption: Sensitivity to the window.}
  - name: perturbed
    analysis: perturbed_edges
    dataset: ppi
    options:
      edges: [0.4, 0.6, 0.8, 1, 1.2, 1.4, 1.6]
      node2vec: {node2vec: {}}
      protocol: {train_ratios: [0.5], rule: top_k, C: 1, scaling: none, reserve: 0}
    caption: PPI with edges removed, or false ones added, at random (figure 5b uses BlogCatalog).
  - name: size
    analysis: size_scaling
    dataset: les_miserables
    options: {nodes: [100, 1000, 10_000, 30_000]}
    caption: Time on Erdős–Rényi graphs of mean degree 10 (figure 6 goes on to 10⁶ nodes).

claims:
  - &gain
    text: node2vec beats DeepWalk on all three graphs.
    task: table2
    metric: macro_f1
    train_ratios: 0.5
    better: node2vec
    than: DeepWalk
  - {<<: *gain, text: On BlogCatalog its Macro-F1 is 0.047 (22%) above DeepWalk's., datasets: blogcatalog, relation: no_worse, margin: 0.047}
  - {<<: *gain, text: On Wikipedia its Macro-F1 is 0.028 (22%) above DeepWalk's., datasets: wikipedia_pos, relation: no_worse, margin: 0.028}
  - {<<: *gain, text: node2vec beats LINE on all three graphs., than: LINE}
  - {<<: *gain, text: On BlogCatalog its Macro-F1 is 0.180 (229%) above LINE's., datasets: blogcatalog, than: LINE, relation: no_worse, margin: 0.18}
  - {<<: *gain, text: node2vec beats spectral clustering on all three graphs., than: SpectralClustering}
  - {<<: *gain, text: "A tenth of the labels is enough to find a p and q that beat p = q = 1 (tested on PPI).", task: search, better: node2vec searched}
  - text: On BlogCatalog, scores rise as p and q fall.
    task: blog_bias
    metric: macro_f1
    pairs: [[return (p=0.25), return (p=4)], [in-out (q=0.25), in-out (q=4)]]
  - text: More dimensions stop helping at about 100.
    task: sensitivity
    better: dimension (dim=128)
    than: dimension (dim=256)
    relation: no_worse
  - text: More and longer walks help.
    task: sensitivity
    pairs: [[walks (walks=20), walks (walks=6)], [length (length=110), length (length=30)]]
  - text: Learned features predict links better than the heuristics.
    task: table4
    better: node2vec [Hadamard]
    than: *heuristics
  - {text: "They do so under the fair protocol too, at p = q = 1 (not the paper's claim).", task: fair, better: DeepWalk, than: *heuristics}
  - text: With the Hadamard operator, node2vec is at least as good as the other embeddings.
    task: table4
    better: node2vec [Hadamard]
    than: ["DeepWalk [Hadamard]", "LINE [Hadamard]", "SpectralClustering [Hadamard]"]
    relation: no_worse
  - text: Hadamard is node2vec's best operator.
    task: table4
    better: node2vec [Hadamard]
    than: ["node2vec [Average]", "node2vec [Weighted-L1]", "node2vec [Weighted-L2]"]
  - {text: "In Les Misérables, q = 0.5 finds communities better than q = 2.", figure: les_miserables, finding: communities}
  - {text: "In Les Misérables, q = 2 finds structural roles better than q = 0.5.", figure: les_miserables, finding: roles}
  - {text: Scores fall slowly as edges go missing or false ones are added., figure: perturbed, finding: graceful}
  - {text: Time grows linearly with the number of nodes., figure: size, finding: linear}

experiments:
  - name: cut_at_mean
    method: *heuristics
    text: Each score was turned into yes or no at its mean before the AUC was taken.
  - name: decisions
    table: "4"
    methods: {LINE: LINE in one epoch, node2vec: DeepWalk}
    text: >-
      The AUC was taken of the classifier's yes or no, and not of its scores. The classifier learns from half of the
      held-out pairs, LINE has one epoch, and node2vec has p = q = 1.
  - name: unit_columns
    method: SpectralClustering
    text: The eigenvectors kept their length of 1, at which a classifier with C = 1 learns almost nothing from them.
  - name: one_epoch
    task: epochs
    method: LINE
    methods: {LINE: LINE in one epoch}
    text: LINE drew the paper's 800 samples a node once, and not ten times.
  - name: two_epochs
    task: epochs
    dataset: BlogCatalog
    method: node2vec
    methods: {node2vec: node2vec in two epochs}
    text: node2vec was trained further than one epoch takes ours. Here it has two.
  - name: weak_penalty
    table: "2"
    text: The classifier had a weaker penalty than C = 1; the paper gives none. Here C is 100.

reasons:
  - {dataset: PPI-19706, text: "This graph is not the PPI of table 2, and no source for it is known."}
