"""Any mart as a CSV or Parquet file."""
