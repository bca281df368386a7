"""Helpers that know nothing of the audit: time, files, SQL, YAML and formatting."""
