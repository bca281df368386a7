"""The commands that are not a step of the audit."""
