"""Gives Airflow a weekly audit DAG for each config in MEMCENSUS_CONFIG.

The tasks, their retries and the triage note are in `memcensus.scheduling.graph`. Airflow parses
only files that hold the words "Airflow" and "DAG", so keep them in this one.
"""

from memcensus import build_dags

globals().update(build_dags())
