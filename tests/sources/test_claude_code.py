"""Claude Code's ways of failing, from its folders to the checks' tables."""

import os
import shutil
from datetime import UTC

import pytest

from memcensus.readers.markdown import index_file
from memcensus.sources.claude_code.shell import printed_files
from memcensus.sources.recognition import recognise
from tests.support import models
from tests.support.notes import brief, note, read, transcript, write
from tests.support.stores import NoxStore, at, checks, values

pytestmark = pytest.mark.slow

SLUG = "-home-me-app"
ROOT = f"/home/me/.claude/projects/{SLUG}/memory"


def listing(count):
    return "".join(f"- [Fact {n}](m{n}.md) — hook\n" for n in range(count))


def project(folder, count=6, index=None):
    records = {f"m{n}.md": note(f"Fact number {n} stands alone.") for n in range(count)}
    write(folder / "projects" / SLUG / "memory", records | {"MEMORY.md": index or listing(count)})
    return folder / "projects" / SLUG


def reply(hour, tool=None, given=None, **fields):
    content = [{"type": "tool_use", "id": "t", "name": tool, "input": given}] if tool else []
    when = at(hours=hour, seconds=2).isoformat()
    return [{"type": "assistant", "timestamp": when, "message": {"content": content}, **fields}]


def session(folder, hour, *more, index=None, root=ROOT, reads=(), **fields):
    when = at(hours=hour).isoformat()
    groups = [brief(f"b{hour}", when, index, root)] if index else []
    groups += [reply(hour, sessionId=f"s{hour}", **fields), *more]
    later = at(hours=hour, seconds=3).isoformat()
    groups += [read(f"r{hour}{name}", later, f"{root}/{name}") for name in reads]
    write(folder, {f"s{hour}.jsonl": transcript(*groups)})


def one(db, model, columns, where="true"):
    models.build(db, model)
    (row,) = db.execute(f"select {columns} from {model} where {where}").fetchall()
    return row


def test_worktrees_and_subfolders_count_and_other_projects_do_not(tmp_path, reading):
    folder, index = project(tmp_path), listing(6)
    beside = folder.parent
    session(folder, 1, index=index, reads=["m0.md"])
    session(beside / f"{SLUG}-api", 2, index=index, reads=["m1.md"])
    session(beside / "-tmp-hotfix", 3, index=index, reads=["m2.md"])
    session(beside / f"{SLUG}--claude-worktrees-new", 4)
    other = ROOT.replace(SLUG, f"{SLUG}-site")
    write(beside / f"{SLUG}-site/memory", {"MEMORY.md": index})
    session(beside / f"{SLUG}-site", 5, index=index, root=other, reads=["m3.md"])
    session(beside / f"{SLUG}-site", 6)
    session(beside / f"{SLUG}-unknown", 7)
    session(folder, 8, index=index, root=other, reads=["m4.md"])
    for path in (folder, folder / "memory"):
        found = reading("claude-code", path)
        asked = sorted(found("requests", "request_id"))
        assert asked == ["b1", "b2", "b3", "r1m0.md", "r2m1.md", "r3m2.md"]
        assert set(found("sessions", "session_id event")) == {
            *((name, "with_memory") for name in ("s1", "s2", "s3")),
            ("s4", "without_memory"),
        }


def test_a_moved_memory_folder_is_joined_to_its_transcripts(tmp_path, reading):
    folder = project(tmp_path)
    moved = (folder / "memory").rename(tmp_path / "moved")
    session(folder, 1, index=listing(6), root="/elsewhere", reads=["m1.md"])
    found = reading("claude-code", folder, workspace=moved)
    assert (len(found("items", "item_id")), len(found("serves", "item_id"))) == (6, 7)


@pytest.mark.parametrize(
    ("text", "lines", "first_cut"),
    [
        ("---\nname: x\n---\n<!--\n\nwhy\n-->\na\nb\nc\n", 3, None),
        ("---\nname: x\n---\na\n<!-- one --> <!-- two -->\nb\nc\nd\n", 4, 8),
        (f"a <!-- {'long ' * 20} -->\nb\n", 2, None),
        ("```\n<!--\n-->\n```\n", 4, 4),
        ("`<!--`\nb\nc\n`-->`\n", 4, 4),
        ("<!-- open\nb\nc\nd\n", 4, 4),
        (f"a\n{'b' * 60}\n", 2, 2),
        ("<!-- only -->\n", 0, None),
    ],
)
def test_the_cap_applies_after_frontmatter_and_comments_are_stripped(text, lines, first_cut):
    found = index_file.loading(text, 3, 50, strips=True)
    assert (found.lines, found.first_cut_line) == (lines, first_cut)


def test_only_a_loader_that_strips_gains_room_from_it(tmp_path, reading):
    index = "---\nname: index\n---\n<!--\n" + "aside\n" * 30 + "-->\n" + listing(200)
    found = reading("claude-code", project(tmp_path, 200, index))
    assert found("index_files", "lines lines_beyond_cap") == [(200, 0)]
    assert set(found("index_entries", "index_name")) == {"listing"}
    assert index_file.loading(index, 200, None).lines_beyond_cap == 35


def test_an_index_in_prose_names_records_and_loses_lines(tmp_path):
    lines = ["Deploys are in `m0.md`, and setup in README.md.", *["A fact."] * 211, "See m1.md."]
    folder = project(tmp_path, 2, "\n".join(lines))
    session(folder, 1, index="\n".join(lines[:200]))
    with models.extracted(tmp_path, f"claude-code:{folder}") as db:
        assert one(db, "loading_summary", "lines_beyond_cap") == (13,)
        assert one(db, "loaded_files", "item_id, first_cut_line", "is_cut") == ("MEMORY.md", 201)
        assert one(db, "index_summary", "unindexed, dangling, beyond_cap") == (0, 0, 1)
        assert one(db, "int_serves", "list(item_id)") == (["m0.md"],)


@pytest.mark.slow
def test_init_gives_a_memory_folder_alone_its_cap(tmp_path, cli):
    memory = shutil.move(project(tmp_path, 204) / "memory", tmp_path / "app/.claude/memory")
    cli("init", memory, "--config", tmp_path / "first.yml")
    assert "kind: claude-code" in (tmp_path / "first.yml").read_text()
    with models.extracted(tmp_path, str(memory)) as db:
        assert one(db, "index_summary", "beyond_cap") == (4,)
        assert one(db, "int_surfaces", "bool_or(is_observed)") == (False,)


def test_what_a_folder_of_notes_is_taken_for(tmp_path):
    notes = {"MEMORY.md": listing(1), "m0.md": "A fact."}
    stamped = notes | {"m0.md": note("A fact.", originSessionId="s")}
    log = f"served_at,item_id\n{at(hours=1)},a\n"
    logs = {"NOTES.md": "About these logs.", "serves-1.log": log, "serves-2.log": log}
    attached = {"a.md": "x", "b.png": "\0,\n,", "c.txt": "Well, yes.\nNo, then.\n"}
    expected = {
        write(tmp_path / "plain/memory", notes): "markdown",
        write(tmp_path / ".claude/worktrees/w", notes): "markdown",
        write(tmp_path / "copy", stamped): "claude-code",
        project(tmp_path) / "memory": "claude-code",
        write(tmp_path / "logs", logs): "serves",
        write(tmp_path / "vault", attached): "markdown",
    }
    assert {path: recognise(path)[0].kind for path in expected} == expected


@pytest.mark.slow
def test_an_index_that_stops_loading_is_a_zero_with_its_first_day(tmp_path):
    folder = project(tmp_path)
    for day in range(-20, 7):
        session(folder, 24 * day + 9, index=listing(6) if day < -9 else None)
    report = models.quick_audit(tmp_path, f"claude-code:{folder}")
    figure = report["figures"]["brief.week.requests"]
    assert (figure["value"], figure["basis"]) == (0, "exact")
    assert values(report)["sessions.week.without_memory"] == 7
    assert values(report)["brief.week.top10_share"] is None
    assert report["findings"][0]["id"] == "memory_loaded"
    assert "stopped loading on 2025-12-27" in report["findings"][0]["says"]
    assert "last 16 sessions" in report["findings"][0]["says"]
    assert checks(report)["loads_whole"]["status"] == "pass"


@pytest.mark.slow
def test_topic_files_that_are_never_read_are_a_zero_and_a_cut_index_is_named(tmp_path):
    folder = project(tmp_path, index=listing(6) + "A fact.\n" * 197)
    for hour in range(0, 168, 7):
        session(folder, hour, index=listing(6))
    report = models.quick_audit(tmp_path, f"claude-code:{folder}")
    assert [values(report)[x] for x in ("search.distinct", "store.lines_beyond_cap")] == [0, 3]
    said = {x["id"]: x["says"] for x in report["findings"] if x["source"] == "check"}
    assert list(said) == ["records_read", "loads_whole"]
    assert said["records_read"].startswith("24 sessions since 2026-01-05")
    assert said["loads_whole"].endswith("its last 3 lines, from line 201 on.")


@pytest.mark.parametrize(("written_at", "missed"), [(None, 8), (7, 1)])
def test_an_index_that_never_loaded_counts_from_when_it_was_written(written_at, missed, tmp_path):
    folder = project(tmp_path)
    for hour in range(1, 9):
        saving = reply(hour + 0.5, "Write", {"file_path": f"{ROOT}/MEMORY.md"})
        session(folder, hour, *[saving] * (hour == written_at))
    with models.extracted(tmp_path, f"claude-code:{folder}") as db:
        assert one(db, "loading_summary", "missed_in_a_row") == (missed,)
        assert one(db, "surface_summary", "distinct_items", "surface = 'brief'") == (0,)


@pytest.mark.parametrize(("written_at", "missed"), [(-50, 8), (6.5, 2), (20, 0)])
def test_an_index_written_by_hand_is_dated_by_its_file(written_at, missed, tmp_path):
    folder = project(tmp_path)
    hours = {"memory/MEMORY.md": written_at} | {f"s{hour}.jsonl": hour for hour in range(1, 9)}
    for hour in range(1, 9):
        session(folder, hour)
    for name, hour in hours.items():
        os.utime(folder / name, (at(hours=hour).replace(tzinfo=UTC).timestamp(),) * 2)
    with models.extracted(tmp_path, f"claude-code:{folder}") as db:
        assert one(db, "loading_summary", "sessions, missed_in_a_row") == (8, missed)


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("cat /m/a.md '/m/b c.md' 2>/dev/null | head -20", ["/m/a.md", "/m/b c.md"]),
        ("cd /m && sed -n 1,9p a.md; ls\ntail b.md", ["/m/a.md", "/m/b.md"]),
        ("cat a.md", ["/app/a.md"]),
        ("cat >> /m/a.md <<'END'\ncat /m/b.md\nEND", []),
        ("cat /m/a.md | wc -l; sed -i s/a/b/ /m/b.md; cat /m/c.md > d; rm /m/e.md", []),
        ("cat /m/*.md /m/$name.md", []),
        ("cat '/m/a.md", []),
    ],
)
def test_the_files_that_a_command_prints(command, files):
    assert printed_files(command, "/app") == files


def test_a_command_that_prints_a_record_is_a_read_unless_it_fails(tmp_path, reading):
    folder, when = project(tmp_path), at(hours=2).isoformat()
    calls = [read(name, when, "", is_error=name == "m2.md") for name in ("m1.md", "m2.md")]
    for call in calls:
        (use,) = call[0]["message"]["content"]
        use |= {"name": "Bash", "input": {"command": f"cat {ROOT}/{use['id']}"}}
    session(folder, 1, *calls)
    assert reading("claude-code", folder)("serves", "surface item_id") == [("search", "m1.md")]


def test_a_misspelt_link_is_broken_and_one_to_a_new_record_is_not(tmp_path):
    misspelt = ["project-deploy-freeze", "ProjectDeployFreeze", "deploy freeze", "release_proces"]
    misspelt += ["relaese-process"]
    unwritten = ["phase-2", "phase-1-1", "client-mario", "release-process-notes", "an-idea"]
    files = {f"{x}.md": note(x) for x in ("release_process", "phase-1", "phase-11", "client-maria")}
    files["project_deploy_freeze.md"] = note("No deploys.", type="project")
    files["m0.md"] = note(" ".join(f"[[{each}]]" for each in misspelt + unwritten))
    folder = project(tmp_path)
    write(folder / "memory", files)
    with models.extracted(tmp_path, f"claude-code:{folder}") as db:
        broken = one(db, "check_links_resolve", "list_sort(list(target))", "not is_sound")
        assert broken == (sorted(misspelt),)
        assert one(db, "unwritten_link_summary", "links") == (len(unwritten),)


def test_an_index_may_name_a_record_without_its_suffix(tmp_path, reading):
    named = ["old_deploys", "tax", "team/on-call", "bare_name", "beside-link", "dotted"]
    index = (
        "Older: `old_deploys`, `tax`, `team/on-call`, `no_such_file`, bare_name and ./dotted.md.\n"
        "- [label_only](m0.md) — on billing, and see `beside-link`\n"
        "<!-- `hidden` --> https://example.org/in_address old_backup.md.bak\n"
    )
    others = ["billing", "label_only", "hidden", "in_address", "old_backup"]
    folder = project(tmp_path, 1, index)
    write(folder / "memory", {f"{name}.md": "A fact." for name in named + others})
    session(folder, 1, index=index)
    found = reading("claude-code", folder)
    for table in ("index_entries", "serves"):
        assert sorted(found(table, "item_id")) == sorted(f"{x}.md" for x in [*named, "m0"])


def test_a_brief_that_is_read_again_with_more_records_is_still_one(tmp_path):
    index = "See `late`, m0.md and m1.md."
    folder = project(tmp_path, 2, index)
    session(folder, 1, index=index)
    models.extracted(tmp_path, f"claude-code:{folder}", as_of=at(days=1)).close()
    write(folder / "memory", {"late.md": "A fact."})
    with models.extracted(tmp_path, f"claude-code:{folder}") as db:
        assert one(db, "int_serves", "count(*), count(distinct request_id)") == (3, 1)
        assert one(db, "archive_gaps", "count(*)") == (0,)


def test_an_index_is_judged_against_its_own_source(tmp_path):
    files = {"a/MEMORY.md": listing(1), "a/m0.md": "One.", "a/m1.md": "Two.", "b/x.md": "Three."}
    files |= {"items.csv": "id,text\n1,a\n2,b\n", "chunks.csv": "path\nm0.md\nx.md\n"}
    sources = "markdown:a", "markdown:b", "items:items.csv", "index:chunks.csv"
    with models.extracted(write(tmp_path, files), *sources) as db:
        pairs = "list_sort(list((index_name, item_id)))"
        (found,) = one(db, "index_items", pairs, "problem is not null")
    assert found == [("listing", "m1.md"), ("retrieval", "m1.md")]


def test_notes_that_differ_in_a_number_are_no_near_duplicates(tmp_path):
    text = "Order {} was delivered to the front desk on time, and the customer signed for it {}."
    files = {f"o{n}.md": text.format(n, "there") for n in range(100, 130)}
    write(tmp_path / "notes", files | {"z.md": text.format(100, "there, too")})
    with models.extracted(tmp_path, "markdown:notes") as db:
        twins = one(db, "store_records", "list((item_id, twin_id))", "twin_id is not null")
    assert twins == ([("z.md", "o100.md")],)


def test_a_transcript_that_cannot_show_a_missing_index_is_no_session(tmp_path, reading):
    folder = project(tmp_path)
    session(folder, 1, version="2.0.14")
    session(folder, 2, isSidechain=True)
    session(folder / "s9/subagents", 3)
    session(folder, 4, message={"model": "<synthetic>"})
    write(folder, {"s5.jsonl": "{broken\n" + transcript(reply(5))})
    session(folder, 6, version="2.1.400")
    shutil.copy(folder / "s6.jsonl", folder / "t-fork.jsonl")
    found = reading("claude-code", folder)
    assert found("sessions", "session_id event") == [("s6", "without_memory")]


def test_a_record_that_is_printed_counts_as_opened(tmp_path, reading):
    folder = project(tmp_path)
    commands = [f"cat {ROOT}/m1.md", f"cat {ROOT}/MEMORY.md", f"cat > {ROOT}/m9.md", "cat m1.md"]
    for hour, command in enumerate(commands):
        session(folder, hour, reply(hour, "Bash", {"command": command}), index=listing(6))
    events = reading("claude-code", folder)("sessions", "session_id event")
    assert [each for each in events if each[1] != "with_memory"] == [("s0", "opened_record")]


def test_sessions_count_once_and_outlive_their_transcripts(tmp_path):
    folder = project(tmp_path)
    api = folder.with_name(f"{SLUG}-api")
    session(api, 1, index=listing(6))
    session(api, 2)
    models.extracted(tmp_path, f"claude-code:{folder}", as_of=at(days=1)).close()
    (api / "s1.jsonl").unlink()
    session(api, 30)
    with models.extracted(tmp_path, f"claude-code:{folder}") as db:
        assert one(db, "loading_summary", "sessions, missed_in_a_row") == (3, 2)
        assert one(db, "check_extract_reconciles", "bool_and(left_side = right_side)") == (True,)


def test_a_sound_vault_has_no_fault_and_a_copied_note_does(tmp_path):
    copied = "The same long paragraph was pasted into two notes, and neither says which is right."
    files = {
        "Home.md": "Start at [[Stub]], [[LICENSE]], [[tool.py]] or [the terms](LICENSE) today.",
        "Stub.md": "# Stub\n\n-",
        "Empty.md": "",
        "Map.md": "[[Stub]]",
        "templates/Day.md": "[[{{date}}]]\n## Tasks\n- [ ] Plan the day",
        "2026-01-05.md": "## Tasks\n- [ ] Plan the day",
        "LICENSE": "Terms.",
        "files/tool.py": "pass",
        "one.md": copied,
        "two.md": copied,
    }
    with models.extracted(tmp_path, f"markdown:{write(tmp_path / 'vault', files)}") as db:
        faults = one(db, "check_unique_tokens", "list_sort(list(item_id))", "problem is not null")
        assert faults == (["one.md", "two.md"],)
        assert one(db, "store_summary", "dangling_links") == (0,)


def test_an_index_with_no_rows_is_measured(tmp_path):
    write(tmp_path, {"notes/a.md": "A fact.", "chunks.csv": "path,file_hash\n"})
    with models.extracted(tmp_path, "markdown:notes", "index:chunks.csv") as db:
        assert one(db, "index_summary", "unindexed, files, chunks") == (1, 0, 0)
        assert one(db, "index_evidence", "basis", "evidence_id = 'index.retrieval'") == ("exact",)


def test_a_way_of_serving_that_nothing_records_is_named_with_reach(tmp_path):
    source = NoxStore(tmp_path / "m.db").chunk(1, access_count=2).chunk(2).source
    with models.extracted(tmp_path, source) as db:
        (reason,) = one(db, "exposure_evidence", "reason", "evidence_id = 'exposure.unreached'")
    assert "nox_mem_primer" in reason
