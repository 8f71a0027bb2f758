"""Improving finished vectors."""
