"""The DAG factory and the plugin's reports view. Airflow imports all of it."""
