"""Measurements behind single figures, one module each, each defining ANALYSIS."""
