"""Fetching registered data sets."""
