"""Models: what is scored, what answers and what is saved."""
