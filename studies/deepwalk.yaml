title: "DeepWalk: Online Learning of Social Representations"
summary: >-
  Perozzi, Al-Rfou and Skiena, KDD 2014. Scores follow the paper's protocol, with its flaw: the
  classifier is told how many labels each test node has. Each cell is the mean of 10 label splits
  of one trained embedding.

published: [{paper: deepwalk}]

datasets:
  blogcatalog:
  flickr:
  youtube: {loops: false}
  karate:
  cane_cora:

methods:
  DeepWalk: {method: deepwalk, dim: 128, walks: 80, length: 40, window: 10}
  SpectralClustering: {method: spectral, dim: 500, component_share: 1}
  EdgeCluster: {method: edgecluster, dim: 500}
  EdgeCluster with 1000 clusters: {method: edgecluster, dim: 1000}
  Modularity: {method: modularity, dim: 500}
  wvRN: {method: wvrn}
  Majority: {method: majority}
  DeepWalk in two dimensions: {method: deepwalk, dim: 2}
  dimension: {method: deepwalk, walks: 30, sweep: {dim: [16, 32, 64, 128, 256]}}
  walks: {method: deepwalk, sweep: {walks: [1, 3, 10, 30, 80]}}

tasks:
  - &table2
    task: classification
    name: table2
    datasets: [blogcatalog]
    methods: [DeepWalk, wvRN, Majority]
    published: [{paper: deepwalk}]
    train_ratios: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    rule: top_k
    C: 1
    scaling: none
    reserve: 0
  # The paper copied these rows from Tang and Liu, whose released classifier this is.
  - &eigenvectors
    <<: *table2
    methods: [SpectralClustering, Modularity]
    classifier: svm
    C: 100
    scaling: unit_columns
  # The best of ten classifier settings on label splits of another seed (1000).
  - &edge_clusters
    <<: *table2
    methods: [EdgeCluster]
    classifier: svm
    C: 0.3
  - {<<: *edge_clusters, name: more_clusters, methods: [EdgeCluster with 1000 clusters], published: [], C: 1}
  - {<<: *eigenvectors, name: weak_penalty, methods: [Modularity], published: [], C: 500}
  - <<: [&flickr {name: table3, datasets: [flickr], train_ratios: &few [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1]}, *table2]
  - <<: [*flickr, *eigenvectors]
  - <<: [*flickr, *edge_clusters]
  - <<: [&youtube {name: table4, datasets: [youtube], train_ratios: *few}, *table2]
  - <<: [*youtube, *edge_clusters]
  - <<: *table2
    name: sensitivity
    methods: [dimension, walks]
    published: []
    train_ratios: [0.1, 0.2, 0.5, 0.9]

figures:
  - name: karate
    analysis: communities
    dataset: karate
    methods: [DeepWalk in two dimensions]
    caption: The karate club and its DeepWalk vectors, coloured by modularity communities (the paper's figure 1).
  - name: visits
    analysis: power_law
    dataset: blogcatalog
    caption: Visits to BlogCatalog's nodes in 80 walks of 40 from each (figure 2a uses YouTube).
  - name: words
    analysis: power_law
    dataset: cane_cora
    options: {of: words}
    caption: Words in the abstracts of CANE's Cora (figure 2b uses Wikipedia articles).
  - name: threads
    analysis: thread_scaling
    dataset: blogcatalog
    options: {walks: 10}
    caption: Training time on BlogCatalog, 10 walks a node, up to the cores of this run (figure 4).
  - name: dimension
    sweep: dim
    task: sensitivity
    caption: Sensitivity to the dimension, with 30 walks a node (figure 5a).
  - name: walks
    sweep: walks
    task: sensitivity
    caption: Sensitivity to the number of walks a node, in 128 dimensions (figure 5b).

claims:
  - text: DeepWalk beats EdgeCluster, Modularity and wvRN at every training share.
    task: table2
    better: DeepWalk
    than: [EdgeCluster, Modularity, wvRN]
  - text: With few labels (up to 20%) DeepWalk beats SpectralClustering.
    task: table2
    train_ratios: [0.1, 0.2]
    better: DeepWalk
    than: SpectralClustering
  - text: With most nodes labelled (from 70%) SpectralClustering is the better one.
    task: table2
    train_ratios: [0.7, 0.8, 0.9]
    better: SpectralClustering
    than: DeepWalk
  - text: The gain from more walks is mostly complete at 30 (within a point of 80).
    task: sensitivity
    metric: micro_f1
    better: walks (walks=30)
    than: walks (walks=80)
    relation: no_worse
    margin: -0.01
  - {text: Two dimensions make the karate club's communities linearly separable., figure: karate, finding: separable}
  - {text: Visits in short walks follow a power law., figure: visits, finding: straight}
  - {text: Words in text follow a like law., figure: words, finding: straight}
  - {text: Training speeds up linearly with threads., figure: threads, finding: linear}
  - {text: More threads cost no accuracy., figure: threads, finding: no_loss}

experiments:
  - name: more_clusters
    method: EdgeCluster
    methods: {EdgeCluster: EdgeCluster with 1000 clusters}
    text: Tang and Liu, from whom the row is copied, used more than 500 clusters. Here they are 1,000, with LIBLINEAR's default C of 1.
  - name: weak_penalty
    method: Modularity
    text: Tang and Liu, from whom the row is copied, gave their SVM a larger C than the 100 of its release. Here it is 500.
