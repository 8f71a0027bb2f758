"""Graph neural networks as baselines. PyTorch is imported only when one of them is trained or run."""
