title: "CANE: Context-Aware Network Embedding for Relation Modeling"
summary: >-
  Tu, Liu, Liu and Sun, ACL 2017, and the authors' own re-run of 2019. The task "authors" is the protocol
  of their code, with its flaws: loops and the reverses of training edges are tested, and nodes on no
  training edge are skipped. The task "fair" has none of these. Each cell is the mean of 3 edge splits,
  each trained afresh. This Cora has 2,277 nodes; NEU's is another graph.

published: [{paper: CANE}, {paper: CANE-code-2019}]

datasets:
  cane_cora:
  cane_hepth:
  cane_zhihu:
  cane_cora_undirected: {source: cane_cora, directed: false}
  cane_zhihu_text:

# The paper states the dimensions, α, β, γ and the negatives. The rest was chosen on validation edges.
methods:
  DeepWalk: {method: deepwalk, dim: 200, walks: 10, length: 40, per_dataset: {cane_zhihu: {walks: 2}}}
  LINE:
    method: line
    dim: 200
    samples: 2000000
    per_dataset: {cane_hepth: {samples: 1000000}, cane_zhihu: {samples: 10000000}}
  node2vec:
    method: node2vec
    dim: 200
    walks: 10
    length: 40
    p: 4
    q: 0.25
    per_dataset: {cane_hepth: {p: 1, q: 1}, cane_zhihu: {walks: 2, p: 1, q: 1}}
  Preferential attachment: {method: preferential_attachment}
  TF-IDF: {method: tfidf}
  # Words start from noise, as in the authors' code. Of 3, 6, 10, 15, 20 and 30 epochs, each row has the
  # fewest that came within 0.005 of the best on validation edges.
  Naive Combination: {method: naive, start: random, epochs: 6, per_dataset: {cane_hepth: {epochs: 20}}}
  TADW: {method: tadw, dim: 200}
  TADW in one pass: {method: tadw, dim: 200, alternations: 1}
  CENE: {method: cene, start: random, samples: 800, per_dataset: {cane_hepth: {samples: 200}}}
  CANE (text only): {method: cane, start: random, structure: false, dim: 100, epochs: 10}
  CANE (w/o attention):
    method: cane
    start: random
    attention: false
    epochs: 6
    per_dataset: {cane_hepth: {<<: &hepth {alpha: 0.7, beta: 0.2, gamma: 0.2}, epochs: 20}}
  CANE: {method: cane, start: random, epochs: 10, per_dataset: {cane_hepth: *hepth}}
  # Our addition: words start from a latent semantic analysis of the texts.
  CANE (LSA start): {method: cane, epochs: 6, per_dataset: {cane_hepth: {<<: *hepth, epochs: 10}}}
  CANE (w/o attention, LSA start): {method: cane, attention: false, epochs: 16}

tasks:
  - &authors
    task: link_prediction
    name: authors
    datasets: [cane_cora, cane_hepth]
    methods: [TF-IDF, Naive Combination, TADW, CENE, CANE (text only), CANE (w/o attention), CANE]
    published: [{paper: CANE}, {paper: CANE-code-2019}]
    split: cane
    symmetrise: true
    scorers: [dot]
    train_ratios: [0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95]
  - {<<: *authors, datasets: [cane_zhihu_text]}
  - <<: *authors
    datasets: [cane_cora, cane_hepth, cane_zhihu]
    methods: [Preferential attachment, DeepWalk, LINE, node2vec]
  - {<<: *authors, datasets: [cane_cora], methods: [CANE (LSA start), "CANE (w/o attention, LSA start)"], published: []}
  - <<: *authors
    name: unseen_tied
    datasets: [cane_cora, cane_hepth, cane_zhihu]
    methods: [DeepWalk, LINE, node2vec]
    published: []
    unseen: tied
  - {<<: *authors, name: contexts, datasets: [cane_zhihu], methods: [LINE], published: [], scorers: [model]}
  - <<: *authors
    name: unseen_scored
    methods: [Naive Combination, TADW in one pass, CENE, CANE (text only), CANE (w/o attention), CANE]
    published: []
    unseen: scored
  - task: link_prediction
    name: fair
    datasets: [cane_cora, cane_hepth]
    methods: [DeepWalk, LINE, node2vec, TF-IDF, TADW, CENE, CANE, CANE (LSA start)]
    symmetrise: true
    train_ratios: [0.55]
  - task: classification
    name: figure3
    datasets: [cane_cora_undirected]
    methods: [DeepWalk, LINE, node2vec, Naive Combination, TADW, CENE, CANE (text only), CANE (w/o attention), CANE]
    train_ratios: [0.5]
    rule: top_k
    C: 1
    scaling: none
    reserve: 0

figures:
  - name: authors
    task: authors
    caption: AUC under the authors' protocol (the paper's tables 2 to 4).
  - name: fair
    task: fair
    protocol: degree_matched
    caption: AUC under the fair protocol with 55% of the edges, against non-edges between the test edges' ends.
  - name: attention
    analysis: attention_words
    dataset: cane_cora_undirected
    methods: [CANE]
    caption: One Cora paper (top) read against two of its neighbours (bottom), as in the paper's figure 4.

claims:
  - text: CANE beats the methods that use structure alone.
    task: authors
    datasets: [cane_cora, cane_hepth]
    better: CANE
    than: [DeepWalk, LINE, node2vec]
  - text: CANE beats the other methods that read text.
    task: authors
    datasets: [cane_cora, cane_hepth]
    better: CANE
    than: [Naive Combination, TADW, CENE]
  - text: Attention helps.
    task: authors
    datasets: [cane_cora, cane_hepth]
    better: CANE
    than: CANE (w/o attention)
  - text: Structure vectors help.
    task: authors
    datasets: [cane_cora, cane_hepth]
    better: CANE
    than: CANE (text only)
  - text: Words that start from an LSA beat a random start (our addition).
    task: authors
    datasets: cane_cora
    better: CANE (LSA start)
    than: CANE
  - text: Under the fair protocol, CANE beats untrained TF-IDF (not a claim of the paper's).
    task: fair
    better: CANE
    than: TF-IDF
  - {text: It does so with the LSA start (our addition)., task: fair, better: CANE (LSA start), than: TF-IDF}
  - text: In classification CANE is comparable to CENE (within a point).
    task: figure3
    metric: micro_f1
    better: CANE
    than: CENE
    relation: no_worse
    margin: -0.01
  - text: In classification CANE beats its variant without attention.
    task: figure3
    metric: micro_f1
    better: CANE
    than: CANE (w/o attention)
  - {text: A text's attention moves with the neighbour that it is read against., figure: attention, finding: follows_neighbour}

experiments:
  - name: contexts
    dataset: Zhihu
    method: LINE
    text: LINE's second order scored a link as it was trained to, by one end's vector times the other's context vector.
  - name: unseen_tied
    method: [DeepWalk, LINE, node2vec]
    text: >-
      A test edge at a node with no training edge was not skipped, as CANE's code skips it, but counted as a tie,
      since these methods have no vector for such a node.
  - name: lsa_start
    task: authors
    dataset: Cora
    method: [CANE, CANE (w/o attention)]
    methods: {CANE: CANE (LSA start), CANE (w/o attention): "CANE (w/o attention, LSA start)"}
    text: The word vectors held more of the texts than ours do after a short training from noise. Here they start from an LSA.
  - name: one_pass
    task: unseen_scored
    method: TADW
    methods: {TADW: TADW in one pass}
    text: >-
      TADW stopped short of its optimum; here it has one alternation in place of ten. A test edge at a node with no
      training edge was not skipped, but scored by that node's text.
  - name: unseen_scored
    text: A test edge at a node with no training edge was not skipped, but scored by that node's text.

reasons:
  - {method: MMB, text: "Not implemented: the paper gives no settings for it, and its release has no baseline code."}
  - dataset: Zhihu
    method: [DeepWalk, LINE, node2vec]
    text: >-
      On Zhihu this protocol rewards knowing the hubs, and how much of the degree a dot product keeps depends on
      the length of training, which the paper does not give.
