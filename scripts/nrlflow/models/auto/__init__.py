"""auto: a mixture of embeddings, features and paths, weighed on the training data of each task."""
