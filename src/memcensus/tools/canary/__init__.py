"""Asking the live search whether it still finds what is stored."""
