"""Composing logged briefs again, as they were and under changes that were never made."""
