"""A weekly audit of which stored memories ever reach an AI agent."""

from memcensus import _moved

__version__ = "0.1.0"

_moved.install()
