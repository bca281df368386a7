"""dbt's data tests. Those tagged `keys` make one check, and each other is a check of its name."""

import re
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from memcensus import warehouse
from memcensus.config import Config
from memcensus.core.progress import Progress
from memcensus.core.sql import identifier
from memcensus.core.yaml_models import validated
from memcensus.errors import InputError
from memcensus.plan import Plan
from memcensus.project import checks
from memcensus.report import layout
from memcensus.transform import dbt, definitions
from memcensus.warehouse import own_tests
from memcensus.warehouse.models import Model
from memcensus.warehouse.own_tests import OwnTest

# Apart from the build, where a failed test would skip models that the other checks need.
_KEYS = ["test", "--select", "tag:keys", "--indirect-selection", "empty"]
_OWN = ["test", "--store-failures", "--exclude-resource-type", "unit_test"]
_FROM_META = ("title", "problem", "why", "advice", "needs")


def _id(node: Any) -> str:
    return re.sub(r"[^\w-]+", "_", node.name)


def _check(node: Any, manifest: Any) -> checks.Check:
    parents = [manifest.nodes[x] for x in node.depends_on_nodes if x in manifest.nodes]
    needs = [each.config.meta.get("needs") or [] for each in parents]
    said = {
        "kind": "integrity" if "integrity" in node.tags else "health",
        "title": f"The dbt test {node.name} passes",
        "problem": f"The dbt test {node.name} found faulty rows",
        "rule": node.original_file_path,
        "why": node.description or f"The project tests this in {node.original_file_path}.",
        "advice": "Look at the failing rows. Mend the system, the model or the test.",
        "needs": [x for some in needs for x in ([some] if isinstance(some, str) else some)],
    }
    meta = {key: value for key, value in node.config.meta.items() if key in _FROM_META}
    return validated(checks.Check, said | meta, f"{node.original_file_path}: {node.name}: meta")


def declared(config: Config, defined: Mapping[str, Model]) -> list[OwnTest]:
    """The user's tests, none of them run yet. It refuses names that would be ambiguous."""
    manifest, found = dbt.parsed(config.project), {}
    findings = (each.id for section in layout.sections(config.project) for each in section.findings)
    taken = {*checks.catalog(config.project), *findings}
    for node in manifest.nodes.values():
        if node.resource_type == "test" and "keys" not in node.tags:
            if (name := _id(node)) in taken or name in found:
                place = node.original_file_path
                raise InputError(f"{place}: another test, check or finding is called {name!r}")
            check, own = _check(node, manifest), defined[node.unique_id]
            found[name] = OwnTest(
                id=name, check=check, is_late=own.is_late, definition=own.definition
            )
    config.require_checks({name: each.check for name, each in found.items()})
    return list(found.values())


def run_keys(config: Config, plan: Plan, progress: Progress) -> None:
    results = dbt.run(_KEYS, warehouse.path_for(config, plan), config, progress)
    with closing(warehouse.open_built(config, plan, read_only=False)) as db:
        warehouse.add_test_results(db, [(x.node.name, x.status.value, x.failures) for x in results])


def run_own(
    config: Config, plan: Plan, tests: list[OwnTest], progress: Progress, *, late: bool
) -> None:
    due = {each.id: each for each in tests if each.is_late == late}
    chosen = ["--select", *definitions.LATE] if late else ["--exclude", *definitions.LATE]
    command = [*_OWN, *chosen, "--exclude", "tag:keys"]
    path = warehouse.path_for(config, plan)
    for result in dbt.run(command, path, config, progress) if due else ():
        node, test = result.node, due[_id(result.node)]
        test.status, test.failures = result.status.value, result.failures or 0
        test.message = " ".join((result.message or "").split())
        if node.config.store_failures is not False:
            test.relation = f"{identifier(node.schema)}.{identifier(node.alias)}"
    with closing(warehouse.open_built(config, plan, read_only=False)) as db:
        own_tests.save(db, tests)
