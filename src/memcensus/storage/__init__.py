"""Where a home's files are: in a folder, or in a bucket."""
