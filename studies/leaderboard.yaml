title: Leaderboard
summary: >-
  Every method on every data set that it applies to, on the same splits, in 128 dimensions and at fixed
  settings: none is tuned but auto, which chooses on each split's training data and joins parts of 128
  columns each. All walk methods get 10 walks of 80 nodes. The protocols are the fair ones; the columns
  "top k" score the same classifiers by the papers' rule, which tells them how many labels a node has.
  Classifiers train on 10% and 50% of the labels, and on 10% of the three large graphs'; link tasks keep half the edges.

all_vectors: false
split: random

datasets:
  blogcatalog:
  ppi:
  wikipedia_pos:
  cora: &undirected {directed: false}
  citeseer: *undirected
  cane_cora: *undirected
  airports_brazil:
  airports_usa:
  flights:
  wiki: *undirected
  deezer_hu:
  dblp_prone:
  dblp_citation:
  cane_hepth: *undirected
  cane_zhihu: *undirected
  ego_facebook:
  astroph:
  movielens:

methods:
  auto:
  deepwalk: {walks: 10, length: 80}
  node2vec:
  node2vec+neu: {rounds: 3}
  line:
  line+neu: {rounds: 3}
  sns:
  prone:
  spectral:
  modularity:
  eigenmap:
  gf:
  edgecluster:
  # These hold a matrix of nodes × nodes.
  netmf: &dense {most_nodes: 12_000}
  grarep: {<<: *dense, dim: 128, order: 4}
  isomap: {most_nodes: 5_000}
  mds: {most_nodes: 5_000}
  tadw: {dim: 128}
  tadw+neu: {dim: 128, rounds: 3}
  cane: {dim: 128}
  cene: {dim: 128}
  naive: {dim: 128}
  majority:

tasks:
  - &labels
    task: classification
    datasets: [blogcatalog, ppi, wikipedia_pos, cora, citeseer, cane_cora, airports_brazil, airports_usa, flights, wiki]
    also_top_k: true
    reserve: 0
    folds: 0
  - {<<: *labels, datasets: [deezer_hu, dblp_prone, dblp_citation], train_ratios: [0.1]}
  - task: link_prediction
    datasets: [wiki, cane_hepth, cane_zhihu, ego_facebook, astroph, movielens]
    train_ratios: [0.5]
  - {<<: *labels, name: most_labelled, datasets: [blogcatalog], methods: [auto], train_ratios: [0.9]}
  - task: link_prediction
    name: links_in_ten_splits
    datasets: [ego_facebook, astroph]
    methods: [auto, adamic_adar]
    train_ratios: [0.5]
    repeats: 10

claims:
  - &blog {text: "BlogCatalog, Micro-F1 at 10%: auto beats the best published figure.", better: auto, datasets: blogcatalog, protocol: top_k, metric: micro_f1, train_ratios: 0.1, figure_to_beat: 0.3836}
  - {<<: *blog, text: "BlogCatalog, Micro-F1 at 50%", train_ratios: 0.5, figure_to_beat: 0.4260}
  - {<<: *blog, text: "BlogCatalog, Micro-F1 at 90%", train_ratios: 0.9, figure_to_beat: 0.4424}
  - {<<: *blog, text: "BlogCatalog, Macro-F1 at 10%", metric: macro_f1, figure_to_beat: 0.2320}
  - &macro {<<: *blog, text: "BlogCatalog, Macro-F1 at 50%", metric: macro_f1, train_ratios: 0.5, figure_to_beat: 0.2835}
  - {<<: *blog, text: "PPI, Micro-F1 at 10%", datasets: ppi, figure_to_beat: 0.1816}
  - {<<: *macro, text: "PPI, Macro-F1 at 50%", datasets: ppi, figure_to_beat: 0.1791}
  - {<<: *blog, text: "Wikipedia-POS, Micro-F1 at 10%", datasets: wikipedia_pos, figure_to_beat: 0.4621}
  - {<<: *macro, text: "Wikipedia-POS, Macro-F1 at 50%", datasets: wikipedia_pos, figure_to_beat: 0.1552}
  - {<<: *blog, text: "Cora, accuracy at 10%", datasets: cora, metric: accuracy, figure_to_beat: 0.844}
  - {<<: *blog, text: "Citeseer, accuracy at 10%", datasets: citeseer, metric: accuracy, figure_to_beat: 0.706}
  - &links {text: "Facebook, link AUC", task: links_in_ten_splits, better: auto, protocol: uniform, datasets: ego_facebook, figure_to_beat: 0.9680}
  - {<<: *links, text: "AstroPh, link AUC", datasets: astroph, figure_to_beat: 0.9366}
  - {<<: *links, text: On both it beats Adamic–Adar., datasets: [ego_facebook, astroph], than: adamic_adar, figure_to_beat: null}
  - &unseen
    text: On the data sets that had no part in its design, auto is never behind a method or control in Micro-F1 or AUC.
    metric: [micro_f1, auc]
    datasets: [wiki, deezer_hu, dblp_prone, dblp_citation]
    task: [classification, link_prediction]
    better: auto
    relation: no_worse
    than:
      [deepwalk, node2vec, node2vec+neu, line, line+neu, sns, prone, spectral, modularity, eigenmap, gf, edgecluster,
       netmf, grarep, isomap, mds, tadw, tadw+neu, cane, cene, naive, majority, random, degree, wvrn, adamic_adar,
       common_neighbours, preferential_attachment, tfidf]
  - {<<: *unseen, text: Nor is it in Macro-F1., metric: macro_f1}
  - {<<: *unseen, text: On no data set is it behind in Micro-F1 or AUC., datasets: null}
