"""Render the marts as report.json, report.html and report.md. Nothing is counted here."""
