"""The append-only Parquet archive of everything that was read from the sources."""
