"""What the DAGs and the plugin need besides wiring. All of it is imported by Airflow."""
