"""Stores of linked Markdown records."""
