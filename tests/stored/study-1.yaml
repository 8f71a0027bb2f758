datasets:
  mine: {edges: edges.csv, directed: true}
studies:
  kept:
    title: A study in format 1
    seed: 3
    datasets: {karate: {weighted: false}, mine: }
    methods:
      auto: {dim: 8}
      Walks: {method: node2vec+neu, rounds: 2, search: {q: [0.5, 2]}, per_dataset: {mine: {q: 1}}}
      line: {order: 2, sweep: {dim: [4, 8]}}
    tasks:
      - {task: classification, name: half, datasets: [karate], train_ratios: [0.5], rule: top_k, C: 1}
      - {task: link_prediction, negatives: [uniform], repeats: 2}
    figures: [{name: dimension, caption: By dimension, task: half, sweep: dim}]
    claims: [{text: Walks beat chance., better: Walks, than: random}]
