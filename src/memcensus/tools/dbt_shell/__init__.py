"""Running dbt by hand, apart from the pipeline."""
