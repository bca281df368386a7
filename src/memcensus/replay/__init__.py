"""Composing logged briefs again, under the policy and changes to it. See docs/guides/replay.md."""
