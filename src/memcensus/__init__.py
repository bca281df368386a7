"""A weekly audit of which stored memories ever reach an AI agent."""

__version__ = "0.1.0"
