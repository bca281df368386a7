"""The merge gate: whether incoming records can join a store without overwriting anything."""
