title: "LINE: Large-scale Information Network Embedding"
summary: >-
  Tang, Qu, Wang, Zhang, Yan and Mei, WWW 2015. Of the paper's five graphs only YouTube is registered, as
  opt-in. So LINE is checked against the cells that the NEU paper prints for it, and its claims are tested
  on smaller graphs: DBLP of ProNE (sparse), and Wikipedia-POS and US flights (skewed weights). As in the
  papers, the classifier is told how many labels each test node has.

published: [{paper: line}]

datasets:
  cora: {directed: false, loops: false}
  blogcatalog:
  dblp_prone:
  wikipedia_pos:
  flights:
  youtube: {loops: false}

methods:
  # 10⁴ samples a node, but for YouTube's 10¹⁰ and DBLP's 200 an arc, about what the paper gives Flickr.
  LINE(1st): &first
    method: line
    order: 1
    direction: follow
    per_dataset: {dblp_prone: {samples: 50_000_000}, youtube: {samples: 10_000_000_000}}
  LINE(2nd): {<<: *first, order: 2}
  LINE(1st+2nd): {<<: *first, order: both, dim: 256}
  LINE-SGD(1st): {<<: *first, edge_sampling: false}
  LINE-SGD(2nd): {<<: *first, order: 2, edge_sampling: false}
  LINE(1st) reconstructed: &dense
    <<: *first
    per_dataset:
      dblp_prone: {samples: 50_000_000, densify: 200} # the paper's threshold for its paper citations
      youtube: {samples: 10_000_000_000, densify: 1000}
  LINE(2nd) reconstructed: {<<: *dense, order: 2}
  LINE(1st+2nd) reconstructed: {<<: *dense, order: both, dim: 256}
  LINE as in GraRep: {method: line, dim: 256, samples: 10_000_000_000, densify: 500}
  DeepWalk: {method: deepwalk, walks: 40, length: 40, window: 10, direction: follow, per_dataset: {dblp_prone: {walks: 10}}}
  DeepWalk(256dim): {method: deepwalk, dim: 256, walks: 40, length: 40, window: 10}
  GF: {method: gf, solver: sgd}
  Laplacian eigenmaps: {method: eigenmap}
  Isomap: {method: isomap}
  MDS: {method: mds}
  1st by dimension: {method: line, order: 1, samples: 10_000_000, sweep: &dims {dim: [16, 32, 64, 128, 256]}}
  2nd by dimension: {method: line, order: 2, samples: 10_000_000, sweep: *dims}
  1st by samples:
    {method: line, order: 1, sweep: &samples {samples: [100_000, 300_000, 1_000_000, 3_000_000, 10_000_000, 30_000_000]}}
  2nd by samples: {method: line, order: 2, sweep: *samples}

tasks:
  - &neu
    task: classification
    name: neu_table2
    datasets: [cora]
    methods: [LINE(1st), LINE(2nd)]
    published: [{paper: neu, table: "2"}]
    train_ratios: [0.1, 0.5, 0.9]
    rule: top_k
    classifier: svm
    C: 5
    scaling: unit_columns
    reserve: 0
  - {<<: *neu, name: neu_table3, datasets: [blogcatalog], published: [{paper: neu, table: "3"}], train_ratios: [0.01, 0.05, 0.09], C: 100}
  - {<<: *neu, name: unscaled, published: [], scaling: none}
  - &line
    task: classification
    name: line
    datasets: [cora, dblp_prone, wikipedia_pos, flights]
    methods: [GF, DeepWalk, LINE(1st), LINE(2nd), LINE(1st+2nd)]
    train_ratios: [0.1, 0.5, 0.9]
    rule: top_k
    C: 1
    bias: false
    scaling: unit_rows
    reserve: 0
  - {<<: *line, datasets: [wikipedia_pos, flights], methods: [LINE-SGD(1st), LINE-SGD(2nd)]}
  - {<<: *line, datasets: [dblp_prone], methods: [LINE(1st) reconstructed, LINE(2nd) reconstructed]}
  - {<<: *line, datasets: [cora, flights], methods: [Laplacian eigenmaps, Isomap, MDS]}
  - <<: *line
    name: sensitivity
    datasets: [cora]
    methods: [1st by dimension, 2nd by dimension, 1st by samples, 2nd by samples]
    train_ratios: [0.5]
  - <<: *line
    name: table6
    datasets: [youtube]
    methods:
      [GF, DeepWalk, DeepWalk(256dim), LINE(1st), LINE(2nd), LINE(1st+2nd), LINE(1st) reconstructed,
       LINE(2nd) reconstructed, LINE(1st+2nd) reconstructed]
    train_ratios: [0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1]
    published:
      - paper: line
        table: "6"
        methods:
          LINE(1st) [reconstructed]: LINE(1st) reconstructed
          LINE(2nd) [reconstructed]: LINE(2nd) reconstructed
          LINE(1st+2nd) [reconstructed]: LINE(1st+2nd) reconstructed
  - <<: *line
    name: grarep_table4
    datasets: [blogcatalog]
    methods: [LINE as in GraRep]
    train_ratios: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    published: [{paper: grarep, table: "4", methods: {LINE: LINE as in GraRep}}]
    opt_in: 10¹⁰ samples for each order take hours

figures:
  - name: map
    analysis: embedding_map
    dataset: dblp_prone
    methods: [GF, DeepWalk, LINE(2nd) reconstructed]
    options: {labels: 3, others: false, nodes: 3000}
    caption: t-SNE of 3,000 nodes from the three largest classes of DBLP. As in the paper's figure 2, LINE's graph is densified.
  - name: sparsity
    analysis: perturbed_edges
    dataset: blogcatalog
    options:
      edges: [0.03, 0.1, 0.3, 1]
      line: {LINE(1st): {order: 1, samples: 30_000_000}, LINE(2nd): {order: 2, samples: 30_000_000}}
      protocol: &half {train_ratios: [0.5], rule: top_k, C: 1, bias: false, scaling: unit_rows, reserve: 0}
    caption: BlogCatalog thinned at random, with 3 × 10⁷ samples and half the nodes labelled (figure 3a uses Flickr).
  - name: degrees
    analysis: degree_groups
    dataset: dblp_prone
    methods: [LINE(1st), LINE(2nd), LINE(1st) reconstructed, LINE(2nd) reconstructed, DeepWalk]
    options: {protocol: *half}
    caption: >-
      DBLP by the degree of the test node, with half the nodes labelled (figure 3b uses YouTube). No node of its six
      large classes has a degree over 18; hubs belong to 54 small classes, which all these methods miss.
  - {name: dimension, task: sensitivity, sweep: dim, metric: micro_f1, caption: "Sensitivity to the dimension, with 10⁷ samples (figure 4a uses YouTube)."}
  - {name: samples, task: sensitivity, sweep: samples, metric: micro_f1, caption: Sensitivity to the number of samples (figure 4b).}

claims:
  - {text: Both orders together beat either., task: line, better: LINE(1st+2nd), than: [LINE(1st), LINE(2nd)]}
  - {text: Both orders together beat DeepWalk., task: line, better: LINE(1st+2nd), than: DeepWalk}
  - {text: LINE's first order beats graph factorisation., task: line, better: LINE(1st), than: GF}
  - text: LINE beats the classical methods, which the paper could not run on its graphs.
    task: line
    better: LINE(1st+2nd)
    than: [Laplacian eigenmaps, Isomap, MDS]
  - text: On skewed weights, sampling edges beats scaling the gradient (LINE-SGD).
    task: line
    pairs: [[LINE(1st), LINE-SGD(1st)], [LINE(2nd), LINE-SGD(2nd)]]
  - {text: On a sparse graph the first order beats the second., task: line, datasets: [cora, dblp_prone], better: LINE(1st), than: LINE(2nd)}
  - {text: "As a graph gets denser, the second order overtakes the first.", figure: sparsity, finding: overtakes}
  - text: Densifying a sparse graph helps both orders.
    task: line
    pairs: [[LINE(1st) reconstructed, LINE(1st)], [LINE(2nd) reconstructed, LINE(2nd)]]
  - {text: Densifying helps the second order on nodes of low degree., figure: degrees, finding: LINE(2nd) reconstructed > LINE(2nd) at low degree}
  - {text: "On nodes of high degree the second order beats the first (a weak test: both fail on this graph's hubs).", figure: degrees, finding: LINE(2nd) > LINE(1st) at high degree}
  - {text: LINE's map keeps the classes apart better than those of GF and DeepWalk., figure: map, finding: last_is_purest}
  - text: Too many dimensions lower the score.
    task: sensitivity
    metric: micro_f1
    pairs: [[1st by dimension (dim=128), 1st by dimension (dim=256)], [2nd by dimension (dim=128), 2nd by dimension (dim=256)]]

experiments:
  - {name: unscaled, paper: neu, text: "The baseline's vectors met the classifier as trained, without the scaling of columns in NEU's script."}

reasons:
  - {paper: line, table: ["3", "7", "8"], text: No source is known for the paper's Wikipedia and DBLP graphs.}
  - {paper: line, table: "5", text: The paper's Flickr crawl of 1.7 million nodes is not registered.}
  - {paper: line, method: "GF [reconstructed]", text: "Only line takes a densified graph, and YouTube is opt-in."}
