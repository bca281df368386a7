"""Alerts: one when a check or a step fails, and one when it recovers."""
