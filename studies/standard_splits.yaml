title: Standard splits
summary: >-
  Our default methods, the controls and two plain graph networks on the splits that today's papers use, beside the
  best published score. The published models were tuned for each data set; ours have one setting for all.
  Ours may also read the training labels as inputs, which the published networks do not. Validation labels only
  choose settings and stop training. On Gowalla the slow methods and controls sit out, and ease has a fixed
  penalty of 80, a value that public code for later papers uses on this split, since each value tried would
  invert a matrix of 29,858 rows.

all_vectors: false

datasets:
  [planetoid_cora, planetoid_citeseer, planetoid_pubmed, amazon_photo, minesweeper, tolokers, chameleon_filtered,
   heart_citeseer, gowalla]

methods:
  auto:
  node2vec:
  node2vec+neu:
  prone:
  deepwalk: {walks: 10}
  # As in a default run, 1,000 samples a node.
  line:
    per_dataset:
      planetoid_cora: {samples: 2_708_000}
      planetoid_citeseer: &citeseer {samples: 3_327_000}
      planetoid_pubmed: {samples: 19_717_000}
      amazon_photo: {samples: 7_650_000}
      minesweeper: {samples: 10_000_000}
      tolokers: {samples: 11_758_000}
      chameleon_filtered: {samples: 1_000_000}
      heart_citeseer: *citeseer
  spectral:
  tadw:
  netmf: {most_nodes: 5_000}
  gcn:
  sage:
  ease: {penalty: 80}

tasks:
  - task: classification
    datasets: [planetoid_cora, planetoid_citeseer, planetoid_pubmed, amazon_photo, chameleon_filtered]
    rank_by: accuracy
    folds: 0
  - {task: classification, datasets: [minesweeper, tolokers], rank_by: auc, folds: 0}
  # Of the edges, 70% train, 10% validate and 20% are tested, against one pool of as many non-edges.
  - task: link_prediction
    datasets: [planetoid_cora, planetoid_citeseer, planetoid_pubmed]
    train_ratios: [0.7]
    tuning_share: 0.33333
    repeats: 10
    negatives: [uniform]
    metrics: [hits_at_100]
  - {task: link_prediction, datasets: heart_citeseer, metrics: [mrr]}
  - task: recommendation
    datasets: gowalla
    k: 20
    nodes: all
    rank_by: recall
    without: [node2vec, node2vec+neu, deepwalk, line, gcn, sage, common_neighbours]

best_published:
  - &labels
    dataset: planetoid_cora
    task: classification
    metric: accuracy
    value: 0.855
    method: GCNII
    source: the README of chennnM/GCNII
    note: Our methods may read the training labels as inputs, which the published networks do not.
  - &grand {<<: *labels, dataset: planetoid_citeseer, value: 0.751, method: GRAND, source: results.md of THUDM/CogDL}
  - {<<: *grand, dataset: planetoid_pubmed, value: 0.824}
  - &tuned {<<: *labels, dataset: amazon_photo, value: 0.9678, method: GraphSAGE, source: LUOyk1999/tunedGNN}
  - {<<: *tuned, dataset: minesweeper, metric: auc, value: 0.9786, method: GCN}
  - {<<: *labels, dataset: tolokers, metric: auc, value: 0.8591, method: Polynormer, source: its paper, second_hand: true}
  - {<<: *tuned, dataset: chameleon_filtered, value: 0.4629, method: GCN}
  - &hits
    dataset: planetoid_cora
    task: link_prediction
    metric: hits_at_100
    value: 0.9006
    method: OCNP
    source: table 1 of the OCN paper
    note: Hits@100 is measured on random splits, and ours are other draws than the published ones.
  - {<<: *hits, dataset: planetoid_citeseer, value: 0.9362, method: OCN}
  - {<<: *hits, dataset: planetoid_pubmed, value: 0.8396, method: OCN}
  - {dataset: heart_citeseer, task: link_prediction, metric: mrr, value: 0.2865, method: NCN, source: HeaRT's tables, second_hand: true}
  - &sad {dataset: gowalla, task: recommendation, metric: recall_at_20, value: 0.1969, method: SaD, source: its paper, second_hand: true}
  - {<<: *sad, metric: ndcg_at_20, value: 0.1652}
