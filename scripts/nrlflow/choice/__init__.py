"""How `auto` weighs its candidates on training data, for each task."""
