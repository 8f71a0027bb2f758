"""Graphs, what is known about their nodes, and the readers of both."""
