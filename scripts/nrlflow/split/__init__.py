"""Training and test splits of labels and edges."""
