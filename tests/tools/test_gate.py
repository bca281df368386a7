import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.linked_store import write_incoming, write_store
from memcensus.config.store import Store
from memcensus.tools.gate.run import Options, run_gate
from tests.support.notes import note, write

CACHE = "The cache evicts entries after 33 minutes."
DEPLOY = "Deploys wait for a green canary."
FRESH = "Invoices are rounded half to even."
SAME = "Nothing to add beyond the ticket."
STORE = {
    "cache.md": note(CACHE, name="cache"),
    "deploy.md": note(DEPLOY, id="d1", modified="2026-01-02"),
    "same-1.md": note(SAME),
    "same-2.md": note(SAME),
}


@pytest.fixture
def store(tmp_path):
    return write(tmp_path / "store", STORE)


@pytest.fixture
def gate(tmp_path, store):
    def run(files, writer="incoming", **options):
        folder = write(tmp_path / writer, files)
        result = run_gate(Options([folder], store, **options), Store())
        return [each["verdict"] for each in result["results"]]

    return run


@pytest.mark.parametrize(
    ("files", "verdicts"),
    [
        ({"new.md": note(FRESH)}, "new"),
        ({"new.md": note(SAME, id="n1")}, "new"),
        ({"cache.md": "\ufeff" + STORE["cache.md"].replace("\n", "\r\n")}, "unchanged"),
        ({"cache.md": note(f"{CACHE}\n\n{FRESH}", name="cache")}, "update"),
        ({"cache.md": note(CACHE.replace("33", "45"), name="cache")}, "update"),
        ({"deploy.md": note(FRESH, id="D1")}, "update"),
        ({"same-1.md": note(f"{SAME} {FRESH}")}, "update"),
        ({"cache.md": note(FRESH, name="cache")}, "conflict"),
        ({"cache.md": note("The cache evicts entries whenever Ana says.", id="x")}, "conflict"),
        ({"deploy.md": note(DEPLOY, id="other")}, "conflict"),
        ({"deploy.md": note(DEPLOY)}, "conflict"),
        ({"deploy.md": note(FRESH, id="d1", modified="2026-01-01")}, "conflict"),
        ({"Cache.md": note(FRESH)}, "conflict"),
        ({"new.md": note(FRESH, id="D1")}, "conflict"),
        ({"new.md": note(FRESH, name="CACHE")}, "conflict"),
        ({"a.md": note(FRESH, id="x"), "b.md": note(SAME, id="X")}, "conflict conflict"),
        ({"a.md": note(FRESH), "A.md": note(id="x")}, "conflict conflict"),
        ({"a.md": note(FRESH), "b.md": note(FRESH.upper())}, "unresolved unresolved"),
        ({"new.md": note(CACHE, name="copy")}, "unresolved"),
        ({"new.md": ""}, "unresolved"),
        ({"new.md": note(FRESH, id="x", description="a: b")}, "unresolved"),
        ({"same-1.md": note(SAME)}, "unresolved"),
        ({"same-1.md": note(FRESH)}, "unresolved"),
        ({"MEMORY.md": "- [a](a.md)", "logo.png": "x"}, ""),
    ],
)
def test_verdicts(files, verdicts, gate):
    assert gate(files) == verdicts.split()


def test_611_of_661_files_resolve_and_the_rest_are_listed(tmp_path, cli):
    write_store(tmp_path / "s", records=867, links=1315, words=40)
    write_incoming(tmp_path / "in", files=661, resolvable=611, words=40)
    done = cli("gate", "in", "s", "--json")
    result = json.loads(done.stdout)
    counts = [result[name] for name in ("files", "resolved", "unresolved")]
    assert (done.returncode, counts) == (1, [661, 611, 50])
    held = {each["path"] for each in result["results"] if each["verdict"] != "new"}
    assert held == {f"incoming-{number}.md" for number in range(611, 661)}
    assert cli("gate", "in", "s").stdout.count("\nunresolved in/") == 50
    assert cli("gate", "in", "s", "--stamp").returncode == 0


def test_writers_gated_together_both_conflict_unless_they_agree(tmp_path, store, cli):
    for writer, text in {"a": FRESH, "b": DEPLOY, "c": FRESH}.items():
        write(tmp_path / writer, {"new.md": note(text, id="n")})
    assert cli("gate", "a", "b", "store").stdout.count("conflict   ") == 2
    assert cli("gate", "a", "c", "store").returncode == 0


def test_of_writers_that_race_one_passes(tmp_path, store, cli):
    writers = [f"w{number}" for number in range(4)]
    for writer in writers:
        write(tmp_path / writer, {"deploy.md": note(f"{DEPLOY}\nSays {writer}.", id="d1")})

    def run(writer):
        return cli("gate", writer, "store", MEMCENSUS_CLAIMS="claims.json").returncode

    with ThreadPoolExecutor(4) as pool:
        codes = list(pool.map(run, writers))
    assert sorted(codes) == [0, 1, 1, 1]
    winner, loser = writers[codes.index(0)], writers[codes.index(1)]
    assert run(winner) == 0
    merged = shutil.copy(tmp_path / winner / "deploy.md", store / "deploy.md")
    assert run(loser) == 1
    write(tmp_path / loser, {"deploy.md": merged.read_text() + "And more.\n"})
    assert run(loser) == 0


def test_an_edit_of_a_stale_copy_conflicts(tmp_path, store, gate):
    base = shutil.copytree(store, tmp_path / "base")
    edit = {"deploy.md": note(FRESH, id="d1")}
    assert gate(edit, base=base) == ["update"]
    write(store, {"deploy.md": note("Another writer was here.", id="d1")})
    assert gate(edit, base=base) == ["conflict"]


def test_stamping_adds_one_line_and_settles_no_conflict(tmp_path, store, gate):
    files = {
        "a.md": f"\ufeff---\r\nname: a # kept\r\n---\r\n{SAME}\r\n",
        "b.md": SAME,
        "c.md": note(SAME, id=""),
        "cache.md": note(FRESH),
        "d.md": f"---\n{{name: d}}\n---\n{SAME}",
    }
    assert gate(files, should_stamp=True) == ["new", "new", "new", "conflict", "unresolved"]
    after = {name: (tmp_path / "incoming" / name).read_bytes().decode() for name in files}
    lines = after["a.md"].split("\r\n")
    assert lines.pop(1).startswith("id: ") and "\r\n".join(lines) == files["a.md"]
    assert (after["cache.md"], after["d.md"]) == (files["cache.md"], files["d.md"])
    assert {file.name: file.read_text() for file in store.iterdir()} == STORE
    assert gate({}, should_stamp=True)[:3] == ["new"] * 3
    assert (tmp_path / "incoming/b.md").read_text() == after["b.md"]


def test_verifying_finds_what_a_merge_lost(tmp_path, store, gate, cli):
    files = {
        "a.md": note(FRESH),
        "b.md": note("Backups are kept for a year."),
        "c.md": note("Rotate the keys.", id="c"),
        "d.md": note("Pager duty changes on Monday."),
    }
    assert gate(files) == ["new"] * 4
    (tmp_path / "gate.json").write_text(cli("gate", "incoming", "store", "--json").stdout)
    write(store, files)
    assert gate({}, should_verify=True) == ["survived"] * 4
    assert cli("gate", "--verify", "gate.json", "store").returncode == 0

    (store / "a.md").rename(store / "moved.md")
    write(store, {"b.md": SAME, "c.md": note(DEPLOY, id="c"), "copy.md": files["d.md"]})
    assert gate({}, should_verify=True) == ["survived", "lost", "lost", "duplicated"]
    assert cli("gate", "--verify", "gate.json", "store").returncode == 1


@pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")
def test_staged_changes_are_judged_against_a_commit(tmp_path, store, cli):
    def git(*arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.test"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True)

    def verdicts():
        git("add", "store")
        result = json.loads(cli("gate", "--git", "HEAD", "store", "--json").stdout)
        return {each["path"]: each["verdict"] for each in result["results"]}

    git("init", "-q")
    assert list(verdicts().values()) == ["new", "new", "unresolved", "unresolved"]
    git("commit", "-qm", "first")
    assert verdicts() == {}
    (store / "deploy.md").rename(store / "renamed é.md")
    write(store, {"cache.md": note(FRESH)})
    assert verdicts() == {"cache.md": "conflict", "renamed é.md": "new"}
    assert cli("gate", "--git", "nowhere", "store").returncode == 2


@pytest.mark.parametrize(
    "arguments",
    ["store", "missing store", "store missing", ". store", "store store --verify --stamp"],
)
def test_bad_usage_is_one_line_and_status_2(arguments, store, cli):
    done = cli("gate", *arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
