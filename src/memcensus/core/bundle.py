"""Where the DAG file, the dbt project and the suites that ship with memcensus are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel has them inside the package, and a checkout at its top.
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent.parent
DAG_FILE = ROOT / "dags" / "memcensus_audit.py"
