"""The health of semantic search."""
