"""Telling people once when something breaks, and once when it is mended."""
