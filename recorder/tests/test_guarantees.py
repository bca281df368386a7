"""It never breaks or blocks its host, and what it loses shows. No library is needed here."""

import asyncio
import enum
import json
import os
import signal
import subprocess
import sys
import textwrap
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime

import pytest

import memcensus_recorder as recorder


def start(log, script):
    head = f"import os, sys, time, memcensus_recorder as r\nfolder = {os.fspath(log)!r}\n"
    command = [sys.executable, "-c", head + textwrap.dedent(script)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def run(log, script):
    process = start(log, script)
    out, errors = process.communicate(timeout=120)
    assert process.returncode == 0 and "Traceback" not in errors, errors
    return out.strip(), errors


def test_the_plain_function_takes_ids_pairs_and_dicts(log):
    key = uuid.uuid4()
    recorder.record(["a", 7, key], log, user=5, conversation="c", latency_ms=1.5)
    recorder.record([("a", 0.5), ("b", float("nan"))], log)
    recorder.record([{"id": "a", "score": 1, "memory": "secrèt"}], log)
    recorder.record([], log)
    recorder.record(None, log, error=ValueError("secret query"))
    assert log.reads("ids scores sizes error") == [
        (["a", "7", str(key)], None, None, None),
        (["a", "b"], [0.5, None], None, None),
        (["a"], [1], [7], None),
        ([], None, None, None),
        (None, None, None, "ValueError"),
    ]
    assert log.reads("user conversation latency_ms")[0] == ("5", "c", 1.5)
    assert "secr" not in log.text


def test_contexts_nest_and_end(log):
    bo = enum.Enum("Users", {"BO": "bo"}, type=str).BO
    with recorder.context(user="ana", conversation="c1"):
        with recorder.context(user=bo, agent="helpdesk"):
            recorder.record([], log)
        recorder.record([], log)
        with recorder.paused():
            recorder.record([], log)
    recorder.record([], log)
    assert log.reads("user conversation agent") == [
        ("bo", "c1", "helpdesk"),
        ("ana", "c1", None),
        (None, None, None),
    ]


def test_unknown_shapes_are_dropped_and_counted(log):
    class Broken:
        def __getattr__(self, name):
            raise RuntimeError("secret")

    unread = iter(["a"])
    for result in (object(), [object()], [{"text": "secret"}], [None], Broken(), unread):
        recorder.record(result, log)
    assert (log.reads("ids"), log.drops()) == ([], {"unknown_shape": 6})
    assert list(unread) == ["a"] and "secret" not in log.text


def test_an_unknown_object_or_a_bad_folder_gives_a_warning(log, caplog):
    thing = object()
    assert recorder.wrap(thing, log) is thing
    recorder.record(["a"], None)
    assert "no known library" in caplog.text and "cannot use this folder" in caplog.text
    assert not log.files


def test_a_delivery_joins_its_own_callers_read(log):
    for user in ("ana", "bo"):
        with recorder.context(user=user):
            recorder.record(["a", "b"], log)
    with recorder.context(user="ana"):
        recorder.delivered(["a secret memory"], of=["a", "b"])
        recorder.delivered(["b", "z"], of=["a", "b"])
        recorder.delivered(["b"], of=["a", "b"])
    assert [(x["id"], x["ids"]) for x in log.events("delivery")] == [
        (log.reads("id")[0], ["b", "z"])
    ]
    assert log.drops() == {"unknown_shape": 1, "unknown_read": 1}
    assert "secret" not in log.text


def test_threads_and_tasks_keep_their_own_users(log):
    def in_thread(user):
        with recorder.context(user=user):
            for _ in range(200):
                recorder.record([user], log)

    async def in_task(user):
        with recorder.context(user=user):
            for _ in range(200):
                await asyncio.sleep(0)
                recorder.record([user], log)

    async def tasks():
        await asyncio.gather(*(in_task(f"task{n}") for n in range(16)))

    with ThreadPoolExecutor(16) as pool:
        pool.map(in_thread, [f"thread{n}" for n in range(16)])
        asyncio.run(tasks())
    assert len(set(log.reads("id"))) == len(log.reads("id")) == 6400
    assert all(ids == [user] for user, ids in log.reads("user ids"))


def test_forked_children_write_their_own_reads_and_not_the_parents(log):
    run(
        log,
        """
        import multiprocessing
        r.record(["before"], folder)
        for n in range(3):
            if not (pid := os.fork()):
                r.record([f"fork{n}"], folder)
                sys.exit()
            os.waitpid(pid, 0)
        worker = multiprocessing.get_context("fork").Process(target=r.record, args=(["mp"], folder))
        worker.start()
        worker.join()
        r.record(["after"], folder)
        """,
    )
    names = ["after", "before", "fork0", "fork1", "fork2", "mp"]
    assert sorted(log.reads("ids")) == [[x] for x in names]
    assert len(set(log.reads("id"))) == 6
    assert [json.loads(x.read_text().splitlines()[-1])["event"] for x in log.files] == [
        "closed"
    ] * 5


def test_many_processes_lose_nothing(log):
    script = "for n in range(500): r.record([n], folder)\nr.flush(60)"
    assert [x.wait(120) for x in [start(log, script) for _ in range(8)]] == [0] * 8
    assert len(set(log.reads("id"))) == len(log.reads("id")) == 4000


def test_a_read_in_a_late_exit_handler_is_kept(log):
    script = f"""if 1:
        import atexit
        atexit.register(lambda: r.record(["late"], {os.fspath(log)!r}))
        import memcensus_recorder as r
        r.record(["early"], {os.fspath(log)!r})
    """
    subprocess.run([sys.executable, "-c", script], check=True)
    assert log.reads("ids") == [["early"], ["late"]]


def test_a_full_disk_drops_events_and_reports_them_once_there_is_room(log):
    # The kernel cuts a write short at this limit, as it does on a full disk.
    out, errors = run(
        log,
        """
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, -1))
        for n in range(100):
            r.record([n], folder)
            r.flush(30)
        print(r.dropped()["disk_full"])
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
        r.record(["after"], folder)
        """,
    )
    assert log.drops() == {"disk_full": int(out)} and int(out) > 80
    assert len(log.reads("id")) == 101 - int(out)
    assert errors.count("is dropping events") == 1


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_process_that_ends_on_a_full_disk_exits_well(log):
    out, _ = run(
        log,
        """
        r.record(["kept"], folder)
        r.flush(30)
        (file,) = (os.path.join(folder, x) for x in os.listdir(folder))
        os.remove(file)
        os.symlink("/dev/full", file)
        r.record(["lost"], folder)
        r.flush(30)
        print(r.dropped())
        """,
    )
    assert out == "{'disk_full': 1}"


def test_a_folder_that_cannot_be_made_drops_events_until_it_can(log):
    log.path.write_text("a file in the way")
    recorder.record(["lost"], log)
    assert recorder.flush(30)
    log.path.unlink()
    recorder.record(["kept"], log)
    assert (log.reads("ids"), log.drops()) == ([["kept"]], {"cannot_write": 1})


def test_a_removed_folder_is_made_again_with_a_mark_of_the_loss(log):
    recorder.record(["lost"], log)
    for file in log.files:
        file.unlink()
    log.path.rmdir()
    recorder.record(["kept"], log)
    assert log.reads("ids") == [["kept"]]
    assert len(list(log.path.glob("memcensus-deleted-until-*"))) == 1


def test_a_stalled_disk_blocks_neither_reads_nor_exit(log):
    # A write to a pipe that nobody reads never returns.
    out, _ = run(
        log,
        """
        r.record(["first"], folder)
        r.flush(30)
        from memcensus_recorder import _files
        _, pipe = os.pipe()
        _files.Files._write = lambda *_: os.write(pipe, bytes(2**21))
        r.record(["stuck"], folder)
        assert not r.flush(0.5)
        for n in range(12_000):
            r.record([n], folder)
        print(r.dropped())
        """,
    )
    assert out == "{'queue_full': 2000}"
    assert log.events("closed") == []


def test_kill_9_in_mid_line_harms_no_other_run(log):
    process = start(
        log,
        """
        import resource, signal
        r.record(["whole"], folder)
        r.flush(30)
        # The next write stops in mid-line at this limit, and the process is killed right there.
        (file,) = (os.path.join(folder, x) for x in os.listdir(folder))
        resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize(file) + 20, -1))
        def kill(frame, event, function):
            if event == "c_exception" and function.__name__ == "write":
                os.kill(os.getpid(), signal.SIGKILL)
        from memcensus_recorder import _files
        write = _files.Files._write
        _files.Files._write = lambda *args: (sys.setprofile(kill), write(*args))
        r.record(["torn"], folder)
        r.flush(30)
        """,
    )
    assert process.wait(60) == -signal.SIGKILL
    (killed,) = log.files
    run(log, "r.record(['next'], folder)")
    (other,) = set(log.files) - {killed}
    *whole, torn = killed.read_text().split("\n")
    assert [json.loads(x)["event"] for x in whole] == ["running", "read"] and len(torn) == 20
    events = [json.loads(x)["event"] for x in other.read_text().splitlines()]
    assert events == ["running", "read", "closed"]


def test_rotation_holds_the_limit_over_all_processes_and_marks_what_it_deleted(log):
    script = """
        for n in range(4000):
            r.record([f"{os.getpid()}:{n}", "x" * 100], folder, max_mb=1)
            n % 100 or r.flush(60)
        r.flush(60)
        print(os.getpid(), r.dropped())
    """
    processes, largest = [start(log, script) for _ in range(4)], 0
    while any(x.poll() is None for x in processes):
        size = 0
        for file in list(log.path.glob("*")):
            with suppress(FileNotFoundError):
                size += file.stat().st_size
        largest = max(largest, size)
        time.sleep(0.005)
    assert [x.communicate()[0].split()[1] for x in processes] == ["{}"] * 4
    assert 600_000 < largest <= 1_000_000
    (mark,) = log.path.glob("memcensus-deleted-until-*")
    until = int(mark.name.rpartition("-")[2]) / 1e6
    # From its first read after the mark on, no process has lost one.
    after = {}
    for at, ids in log.reads("at ids"):
        if datetime.fromisoformat(at).timestamp() > until:
            pid, number = ids[0].split(":")
            after.setdefault(pid, set()).add(int(number))
    assert after and all(kept == set(range(min(kept), 4000)) for kept in after.values())


def test_a_result_larger_than_a_file_is_dropped(log):
    recorder.record(list(range(20_000)), log, max_mb=1)
    assert log.drops() == {"too_large": 1}


def test_an_idle_process_marks_that_it_runs(log):
    run(
        log,
        """
        r.record([], folder)
        r.flush(30)
        now = time.time
        time.time = lambda: now() + 301
        """,
    )
    assert len(log.events("running")) == 2
