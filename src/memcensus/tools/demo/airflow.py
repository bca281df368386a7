"""A throwaway Airflow on SQLite, which runs a DAG with no server."""

import json
import os
import subprocess
import sys
from pathlib import Path

from memcensus.errors import StepError
from memcensus.project import folders


class EmbeddedAirflow:
    def __init__(self, folder: Path, config: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.log = folder / "airflow.log"
        # The user's own Airflow settings could point at a production database.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("AIRFLOW")}
        self.environment = inherited | {
            "AIRFLOW_HOME": str(folder),
            "AIRFLOW__CORE__DAGS_FOLDER": str(folders.folder("dags")),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "MEMCENSUS_CONFIG": str(config),
        }

    def _airflow(self, *arguments: str) -> bool:
        with self.log.open("a") as log:
            command = [sys.executable, "-m", "airflow", *arguments]
            done = subprocess.run(
                command, env=self.environment, stdout=log, stderr=log, check=False
            )
        return done.returncode == 0

    def migrate(self) -> None:
        if not self._airflow("db", "migrate"):
            raise StepError(f"Airflow could not create its database; see {self.log}")

    def run_dag(self, dag_id: str, params: dict[str, str]) -> bool:
        """Run every task in order, and say whether the run succeeded."""
        return self._airflow("dags", "test", dag_id, "--conf", json.dumps(params))
