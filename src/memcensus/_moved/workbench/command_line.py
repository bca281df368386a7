from memcensus.transform.dbt import command_line as run  # noqa: F401
