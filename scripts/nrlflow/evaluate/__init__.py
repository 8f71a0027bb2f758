"""Scoring vectors and controls on tasks."""
