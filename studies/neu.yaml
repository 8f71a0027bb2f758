title: "NEU: Fast Network Embedding Enhancement via High Order Proximity Approximation"
summary: >-
  Yang, Sun, Liu and Tu, IJCAI 2017, with the cells that GraRep, TADW and NetMF publish for themselves.
  Each paper's classifier is used with that paper's scaling, and is told how many labels each test node has.
  A classification cell is the mean of 10 label splits of one trained embedding. The link scores take the
  best of three similarities on the test edges, as the paper does.

published: [{paper: neu}]

datasets:
  cora: &simple {directed: false, weighted: false, loops: false}
  blogcatalog:
  flickr:
  cora_neu: *simple
  citeseer: *simple
  ppi:
  wikipedia_pos:

methods:
  GF: {method: gf}
  GF+NEU: {method: gf+neu, <<: &rounds {rounds: 3, per_dataset: {flickr: {rounds: 1}}}}
  SpectralClustering: &spectral {method: spectral, component_share: 1}
  SpectralClustering+NEU: {<<: [*spectral, *rounds], method: spectral+neu}
  Modularity: {method: modularity}
  Modularity+NEU: {<<: *rounds, method: modularity+neu}
  DeepWalk_low: &low {method: deepwalk, window: 5, length: 40, walks: 10}
  DeepWalk_low+NEU: {<<: [*low, *rounds], method: deepwalk+neu}
  DeepWalk_mid: &mid {method: deepwalk, window: 10, length: 80, walks: 10}
  DeepWalk_mid+NEU: {<<: [*mid, *rounds], method: deepwalk+neu}
  DeepWalk_high: &high {method: deepwalk, window: 10, length: 40, walks: 80}
  DeepWalk_high+NEU: {<<: [*high, *rounds], method: deepwalk+neu}
  LINE(1st): {method: line, order: 1}
  LINE(1st)+NEU: {<<: *rounds, method: line+neu, order: 1}
  LINE(2nd): {method: line, order: 2}
  LINE(2nd)+NEU: {<<: *rounds, method: line+neu, order: 2}
  node2vec: {method: node2vec, search: &grid {p: [0.25, 0.5, 1, 2, 4], q: [0.25, 0.5, 1, 2, 4]}}
  node2vec+NEU: {method: node2vec+neu, rounds: 3, search: *grid}
  TADW: {method: tadw, dim: 128}
  TADW+NEU: {method: tadw+neu, dim: 128, rounds: 3}
  GraRep: {method: grarep, order: 5, dim: 640, per_dataset: {blogcatalog: {order: 6, dim: 768}}}
  GraRep+NEU: {method: grarep+neu, order: 5, dim: 640, rounds: 3}
  TADW(160dim): {method: tadw}
  NetMF(T=10): {method: netmf, rank: 256}
  CommonNeighbors: {method: common_neighbours}
  Jaccard: {method: jaccard}
  Salton: {method: salton}
  TADW on all words: {method: tadw, dim: 128, feature_dim: 1433}
  DeepWalk_low by gensim's defaults: {<<: [&gensim {negatives: 5, epochs: 5}, *low]}
  DeepWalk_low+NEU by gensim's defaults: {<<: [*gensim, *low], method: deepwalk+neu, rounds: 3}
  DeepWalk_mid by gensim's defaults: {<<: [*gensim, *mid]}
  DeepWalk_mid+NEU by gensim's defaults: {<<: [*gensim, *mid], method: deepwalk+neu, rounds: 3}
  node2vec in two epochs: &twice {method: node2vec, p: 0.25, q: 0.25, epochs: 2}
  node2vec+NEU in two epochs: {<<: *twice, method: node2vec+neu, rounds: 3}
  GF by rounds: {method: gf+neu, sweep: &sweep {rounds: [0, 1, 2, 3, 5, 8, 12]}}
  DeepWalk_mid by rounds: {<<: *mid, method: deepwalk+neu, sweep: *sweep}
  LINE(2nd) by rounds: {method: line+neu, order: 2, sweep: *sweep}
  GF+NEU validated: {method: gf+neu, search: *sweep}
  DeepWalk_mid+NEU validated: {<<: *mid, method: deepwalk+neu, search: *sweep}

tasks:
  - &table2
    task: classification
    name: table2
    datasets: [cora]
    methods:
      [GF, GF+NEU, SpectralClustering, SpectralClustering+NEU, Modularity, Modularity+NEU, DeepWalk_low,
       DeepWalk_low+NEU, DeepWalk_mid, DeepWalk_mid+NEU, DeepWalk_high, DeepWalk_high+NEU, LINE(1st), LINE(1st)+NEU,
       LINE(2nd), LINE(2nd)+NEU, node2vec, node2vec+NEU, TADW, TADW+NEU, GraRep, GraRep+NEU]
    published: [{paper: neu}]
    train_ratios: [0.1, 0.5, 0.9]
    rule: top_k
    classifier: svm
    C: 5
    scaling: unit_columns
    reserve: 0.1 # for node2vec's p and q
  - &table3
    <<: *table2
    name: table3
    datasets: [blogcatalog]
    methods:
      [GF, GF+NEU, SpectralClustering, SpectralClustering+NEU, Modularity, Modularity+NEU, DeepWalk_low,
       DeepWalk_low+NEU, DeepWalk_mid, DeepWalk_mid+NEU, DeepWalk_high, DeepWalk_high+NEU, LINE(1st), LINE(1st)+NEU,
       LINE(2nd), LINE(2nd)+NEU, node2vec, node2vec+NEU]
    train_ratios: [0.01, 0.05, 0.09]
    C: 100
  - <<: *table3
    name: table4
    datasets: [flickr]
    methods:
      [GF, GF+NEU, SpectralClustering, SpectralClustering+NEU, Modularity, Modularity+NEU, DeepWalk_low,
       DeepWalk_low+NEU, DeepWalk_mid, DeepWalk_mid+NEU, DeepWalk_high, DeepWalk_high+NEU, LINE(1st), LINE(1st)+NEU,
       LINE(2nd), LINE(2nd)+NEU]
    reserve: 0
  - <<: *table2
    name: rounds
    methods: &by_rounds [GF by rounds, DeepWalk_mid by rounds, LINE(2nd) by rounds, GF+NEU validated, DeepWalk_mid+NEU validated]
    published: []
    train_ratios: [0.1]
  - {<<: *table3, name: rounds, methods: *by_rounds, published: [], train_ratios: [0.09]}
  - {<<: *table2, name: all_words, methods: [TADW on all words], published: []}
  - <<: *table2
    name: unscaled
    methods: [GF, DeepWalk_low, DeepWalk_mid, DeepWalk_high, LINE(1st), LINE(2nd), GraRep]
    published: []
    scaling: none
  - <<: *table3
    name: longer
    methods:
      [DeepWalk_low by gensim's defaults, DeepWalk_low+NEU by gensim's defaults, DeepWalk_mid by gensim's defaults,
       DeepWalk_mid+NEU by gensim's defaults, node2vec in two epochs, node2vec+NEU in two epochs]
    published: []
  - &links
    task: link_prediction
    name: links
    datasets: [cora]
    methods:
      [CommonNeighbors, Jaccard, Salton, GF, GF+NEU, SpectralClustering, SpectralClustering+NEU, DeepWalk_low,
       DeepWalk_low+NEU, LINE(1st), LINE(1st)+NEU, TADW, TADW+NEU, GraRep, GraRep+NEU]
    train_ratios: [0.8]
    split: neu
    negatives: [uniform]
    scorers: [best_on_test]
  - <<: *links
    datasets: [blogcatalog, flickr]
    methods:
      [CommonNeighbors, Jaccard, Salton, GF, GF+NEU, SpectralClustering, SpectralClustering+NEU, DeepWalk_low,
       DeepWalk_low+NEU, LINE(1st), LINE(1st)+NEU]
    train_ratios: [0.5]
  - &logistic
    task: classification
    name: grarep_table4
    datasets: [blogcatalog]
    methods: [GraRep]
    published: [{paper: grarep, table: "4"}]
    train_ratios: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    rule: top_k
    C: 1
    scaling: none # each block has unit rows already
    reserve: 0
  - <<: *logistic
    name: netmf_table3
    datasets: [blogcatalog, ppi, wikipedia_pos]
    methods: [NetMF(T=10)]
    published: [{paper: netmf}]
    train_ratios: [0.1]
  - <<: *table2
    name: tadw
    datasets: [cora, citeseer]
    methods: [TADW(160dim)]
    published: [{paper: tadw, methods: {TADW: TADW(160dim)}}]
    train_ratios: [0.1, 0.2, 0.3, 0.4, 0.5]
    reserve: 0

figures:
  - name: authors_vectors
    analysis: enhanced_features
    dataset: cora_neu
    options:
      protocol: &cora {train_ratios: [0.1], repeats: 100, rule: top_k, classifier: svm, C: 5, scaling: unit_columns, reserve: 0}
    caption: NEU on the DeepWalk vectors of Cora that its authors ship; 100 splits with 10% of the nodes labelled.
  - {name: links, task: links, caption: "Link prediction with 20% of Cora's edges held out, and 50% of the other graphs' (the paper's figure 1)."}
  - {name: rounds, task: rounds, sweep: rounds, metric: micro_f1, caption: "Score against rounds of NEU, with 10% of Cora labelled and 9% of BlogCatalog."}
  - name: order_cora
    analysis: proximity_order
    dataset: cora
    options: {protocol: *cora}
    caption: Score and cost against the order of proximity on Cora, with 10% labelled.
  - name: order_blogcatalog
    analysis: proximity_order
    dataset: blogcatalog
    options: {protocol: {<<: *cora, train_ratios: [0.09], repeats: 10, C: 100}}
    caption: The same on BlogCatalog, with 9% labelled.

claims:
  - {text: NEU improves the authors' own DeepWalk vectors of Cora., figure: authors_vectors, finding: gains}
  - text: On Cora, NEU improves every method at every training share, by a paired t-test at 0.05.
    task: table2
    metric: accuracy
    pairs: &all
      [[GF+NEU, GF], [SpectralClustering+NEU, SpectralClustering], [Modularity+NEU, Modularity],
       [DeepWalk_low+NEU, DeepWalk_low], [DeepWalk_mid+NEU, DeepWalk_mid], [DeepWalk_high+NEU, DeepWalk_high],
       [LINE(1st)+NEU, LINE(1st)], [LINE(2nd)+NEU, LINE(2nd)], [node2vec+NEU, node2vec], [TADW+NEU, TADW],
       [GraRep+NEU, GraRep]]
  - {text: It does so on BlogCatalog., task: table3, pairs: *all}
  - {text: It does so on Flickr., task: table4, pairs: *all}
  - {text: NEU improves link prediction., task: links, pairs: *all}
  - text: With NEU, DeepWalk's cheapest setting is as good as its dearest without.
    task: [table2, table3]
    metric: micro_f1
    better: DeepWalk_low+NEU
    than: DeepWalk_high
    relation: no_worse
  - text: Three rounds are within a point of the number that validation data picks.
    task: rounds
    metric: micro_f1
    pairs: [[GF by rounds (rounds=3), GF+NEU validated], [DeepWalk_mid by rounds (rounds=3), DeepWalk_mid+NEU validated]]
    relation: no_worse
    margin: -0.01
  - {text: A higher order of proximity gives better vectors (Cora)., figure: order_cora, finding: order_helps}
  - {text: A higher order of proximity gives better vectors (BlogCatalog)., figure: order_blogcatalog, finding: order_helps}
  - {text: The exact matrix of a high order costs far more than NEU (BlogCatalog)., figure: order_blogcatalog, finding: exact_is_costly}
  - {text: NEU scores as well as the exact matrix (Cora; not the paper's claim)., figure: order_cora, finding: neu_keeps_up}
  - {text: NEU scores as well as the exact matrix (BlogCatalog; not the paper's claim)., figure: order_blogcatalog, finding: neu_keeps_up}

experiments:
  - name: modularity
    task: [table2, table3, table4]
    method: [SpectralClustering, SpectralClustering+NEU]
    methods: {SpectralClustering: Modularity, SpectralClustering+NEU: Modularity+NEU}
    text: The row holds the eigenvectors of the modularity matrix, and not those of the Laplacian.
  - name: all_words
    paper: neu
    method: TADW
    methods: {TADW: TADW on all words}
    text: TADW read Cora's 1,433 words without first reducing them to 200 features.
  - name: unscaled
    paper: neu
    text: The baseline's vectors met the classifier as trained, without the scaling of columns in NEU's script.
  - name: gensim_defaults
    task: longer
    method: [DeepWalk_low, DeepWalk_low+NEU, DeepWalk_mid, DeepWalk_mid+NEU]
    methods:
      DeepWalk_low: DeepWalk_low by gensim's defaults
      DeepWalk_low+NEU: DeepWalk_low+NEU by gensim's defaults
      DeepWalk_mid: DeepWalk_mid by gensim's defaults
      DeepWalk_mid+NEU: DeepWalk_mid+NEU by gensim's defaults
    text: DeepWalk ran with five epochs and five negatives, which had become gensim's defaults by 2017.
  - name: two_epochs
    task: longer
    method: [node2vec, node2vec+NEU]
    methods: {node2vec: node2vec in two epochs, node2vec+NEU: node2vec+NEU in two epochs}
    text: node2vec was trained further than one epoch takes ours. Here it has two, at its own paper's p and q.

reasons:
  - dataset: Cora
    method: [DeepWalk_mid, DeepWalk_high]
    text: >-
      The DeepWalk vectors that the authors ship score as low as these rows under our classifier (figure
      authors_vectors), so the difference arises in training.
