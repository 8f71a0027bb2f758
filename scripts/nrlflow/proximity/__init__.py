"""Proximity matrices and their factorisation."""
