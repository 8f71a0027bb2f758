"""Graphlet counts and structural similarity."""
