"""The marts that a system's sources cannot feed. dbt spends as long on an empty one as on any."""

from pathlib import Path

from memcensus.core import sql
from memcensus.core.yaml_models import read_mapping
from memcensus.project import folders


def _is_as_shipped(project: Path) -> bool:
    """An edited model or macro may have rows where the shipped one has none."""
    shipped = folders.folder("dbt_project")
    files = [*shipped.glob("models/**/*.sql"), *shipped.glob("macros/*.sql")]
    pairs = ((file, project / file.relative_to(shipped)) for file in files)
    return project == shipped or all(
        y.is_file() and x.read_bytes() == y.read_bytes() for x, y in pairs
    )


def create_empty(db: sql.Connection, own_project: Path | None) -> list[str]:
    """Create them from their contracts, and give their names."""
    project = folders.folder("dbt_project", own_project)
    if not _is_as_shipped(project):
        return []
    shipped = folders.folder("dbt_project")
    feeds = read_mapping(shipped / "feeds.yml")
    unfed = (names for query, names in feeds.items() if not sql.count(db, f"({query} limit 1)"))
    names = [name for group in unfed for name in group]
    contracts = {file.stem: file for file in shipped.glob("models/**/*.yml")}
    for name in names:
        (model,) = read_mapping(contracts[name])["models"]
        columns = (f"{sql.identifier(x['name'])} {x['data_type']}" for x in model["columns"])
        db.execute(f"create table {name} ({', '.join(columns)})")
    return names
