"""Learning vectors."""
