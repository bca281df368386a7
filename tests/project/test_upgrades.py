"""A copy under a later release, and folders that are no project."""

import shutil

import pytest

from memcensus.config import Config, load_config
from memcensus.errors import InputError, StepError
from memcensus.pipeline import project_version
from memcensus.plan import Plan
from memcensus.project import assembly, copies, exposure, folders, overlay
from tests.support.stores import AS_OF, WEEK, fingerprint
from tests.support.tutorial import FILES

FRAME = [
    "dbt_project/dbt_project.yml",
    "dbt_project/profiles.yml",
    "dbt_project/macros/a.sql",
    "dbt_project/report/a.yml",
    "expectations/checks/a.yml",
]


def models(**texts):
    return {f"dbt_project/models/{name}.sql": text.encode() for name, text in texts.items()}


def models_in(folder):
    return {file.stem: file.read_text() for file in (folder / "models").glob("*.sql")}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A copy of one release that its user has worked on, with the next release installed."""
    frame = dict.fromkeys(FRAME, b"{}\n")
    old = models(left="1", edited="1", both="1", deleted="1", dropped="1")
    monkeypatch.setattr(overlay, "installed", lambda: frame | old)
    copies.copy(tmp_path / "project")
    overlay.write(tmp_path / "project", models(edited="mine", both="mine", added="mine"))
    overlay.write(tmp_path / "project", {FRAME[0]: b"{}\r\n", "dbt_project/target/x.sql": b""})
    (tmp_path / "project/dbt_project/models/deleted.sql").unlink()
    new = models(left="2", edited="1", both="2", deleted="2", new="2")
    monkeypatch.setattr(overlay, "installed", lambda: frame | new)
    return tmp_path / "project"


MERGED = {"left": "2", "new": "2", "edited": "mine", "both": "mine", "added": "mine"}


def test_a_run_takes_the_releases_files_and_the_users_changes(project, tmp_path):
    before = fingerprint(project)
    assert models_in(folders.folder("dbt_project", project)) == MERGED
    assert fingerprint(project) == before
    assert overlay.compare(project).edited == [*models(both="", edited="")]


def test_a_conflict_is_named_in_the_report_and_beside_a_failure(project):
    config = Config(project=project)
    plan = Plan(system="a", week=WEEK, as_of=AS_OF, load_id=1, snapshot_id=1)
    (note,) = project_version.with_conflict_notes(config, plan).notes
    assert "changed dbt_project/models/both.sql. " in note
    with pytest.raises(StepError) as caught, project_version.naming_conflicts(config):
        raise StepError("dbt failed")
    assert caught.value.__notes__ == [note]


def test_an_update_loses_nothing_and_a_conflict_stands_until_it_is_merged(project):
    copies.update(project)
    assert models_in(project / "dbt_project") == MERGED
    assert models_in(folders.folder("dbt_project", project)) == MERGED
    theirs = project / "dbt_project/models/both.sql.new"
    assert theirs.read_text() == "2"
    assert overlay.compare(project).conflicts == ["dbt_project/models/both.sql"]
    theirs.unlink()
    found = overlay.compare(project)
    assert (found.conflicts, found.outdated) == ([], [])


def test_a_copy_never_overwrites(project):
    before = fingerprint(project)
    with pytest.raises(InputError, match="has dbt_project already"):
        copies.copy(project)
    assert fingerprint(project) == before


@pytest.mark.parametrize(
    ("named", "harm", "cause"),
    [
        ("absent", None, "absent is not a folder"),
        (".", None, "has no dbt_project/ or expectations/"),
        ("project/dbt_project", None, "the folder that holds dbt_project/"),
        ("project", lambda root: shutil.rmtree(root / "expectations"), "checks is missing"),
        ("project", lambda root: (root / overlay.RECORD).write_text("<<<<"), "json is damaged"),
    ],
)
def test_a_folder_that_is_no_project_is_refused(project, tmp_path, named, harm, cause):
    if harm:
        harm(project)
    (tmp_path / "memcensus.yml").write_text(f"project: {named}")
    with pytest.raises(InputError, match=cause):
        assembly.assemble(load_config(tmp_path / "memcensus.yml").project)


def test_a_config_may_tune_a_check_of_its_project(tmp_path, configure):
    overlay.write(tmp_path / "own", FILES)
    tuned = {"important_items_reached": {"threshold": 1}, "mass_deletion": {"threshold": 1}}
    assert set(configure(tmp_path, [], project="own", checks=tuned).checks) == set(tuned)


def test_the_exposure_follows_the_report(tmp_path):
    overlay.write(tmp_path, FILES)
    shipped = overlay.installed()[exposure.FILE].decode().splitlines()
    own = (folders.folder("dbt_project", tmp_path).parent / exposure.FILE).read_text()
    assert [line.strip() for line in own.splitlines() if line not in shipped] == [
        "- ref('important_by_kind')",
        "- ref('important_summary')",
    ]


@pytest.fixture
def regrouped(tmp_path, monkeypatch):
    """A copy whose next release moves three models to `later/`, and drops three."""
    frame = dict.fromkeys(FRAME, b"{}\n")
    old = models(
        left="1", edited="1", deleted="1", read="{{ ref('below') }}", below="1", unread="1"
    )
    monkeypatch.setattr(overlay, "installed", lambda: frame | old)
    copies.copy(tmp_path)
    overlay.write(tmp_path, models(edited="mine", added="{{ ref( 'read' ) }}"))
    (tmp_path / "dbt_project/models/deleted.sql").unlink()
    new = models(**{f"later/{name}": "1" for name in ("left", "edited", "deleted")})
    monkeypatch.setattr(overlay, "installed", lambda: frame | new)
    return tmp_path


def sql_in(folder):
    files = (folder / "models").rglob("*.sql")
    return {x.relative_to(folder / "models").as_posix()[:-4]: x.read_text() for x in files}


def test_changes_follow_a_moved_file_and_a_dropped_model_stays_while_it_is_read(regrouped):
    merged = sql_in(folders.folder("dbt_project", regrouped))
    assert merged.keys() == {"later/left", "later/edited", "added", "read", "below"}
    assert merged["later/edited"] == "mine" and not overlay.compare(regrouped).conflicts
    copies.update(regrouped)
    assert sql_in(regrouped / "dbt_project") == merged
    assert sql_in(folders.folder("dbt_project", regrouped)) == merged


def test_a_model_of_a_folder_with_no_record_replaces_the_one_that_moved(regrouped):
    (regrouped / overlay.RECORD).unlink()
    merged = sql_in(folders.folder("dbt_project", regrouped))
    assert merged["later/edited"] == "mine" and "edited" not in merged
