"""Node text as tokens and word weights."""
