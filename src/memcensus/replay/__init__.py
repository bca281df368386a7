"""Composing logged briefs again, under the policy and under changes to it. See docs/replay.md."""
