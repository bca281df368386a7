"""The append-only Parquet record of everything that sources have shown."""
