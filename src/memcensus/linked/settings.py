"""Config sections. Airflow imports this at parse time, so it stays light."""

from memcensus.yaml_files import Strict


class Store(Strict):
    pass
