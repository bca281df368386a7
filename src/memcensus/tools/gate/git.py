"""The two sides of a merge, from Git: what is staged, and a commit."""

import io
import os
import subprocess
from pathlib import Path

from memcensus.config.store import Store
from memcensus.errors import InputError
from memcensus.readers.markdown import names, records
from memcensus.readers.markdown.folder import is_ignored, is_index
from memcensus.tools.gate.inputs import Incoming, Merge, unreadable

_REGULAR = ("100644", "100755")


def _git(*arguments: str, stdin: bytes = b"") -> bytes:
    try:
        done = subprocess.run(["git", *arguments], input=stdin, capture_output=True)
    except OSError as error:
        raise InputError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise InputError(f"git: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _has(revision: str) -> bool:
    try:
        return bool(_git("rev-parse", "--verify", "--quiet", "--end-of-options", revision))
    except InputError:
        return False


def _listing(output: bytes, prefix: str, blob_at: int, settings: Store) -> dict[str, list[str]]:
    """Mode and blob of each record, by its path within the store."""
    found = {}
    for line in filter(None, output.split(b"\0")):
        details, _, name = os.fsdecode(line).partition("\t")
        path, fields = name.removeprefix(prefix), details.split()
        if not names.is_markdown(path) or is_ignored(path, settings) or is_index(path, settings):
            continue
        if blob_at == 1 and fields[2] != "0":
            raise InputError(f"{name} has a merge conflict; resolve it first")
        found[names.composed(path)] = [fields[0], fields[blob_at]]
    return found


def _contents(blobs: set[str]) -> dict[str, bytes]:
    stream = io.BytesIO(
        _git("cat-file", "--batch", stdin="".join(f"{x}\n" for x in blobs).encode())
    )
    contents = {}
    for _ in blobs:
        blob, *_, size = stream.readline().decode().split()
        if not size.isdigit():
            raise InputError(f"git: the repository lacks the object {blob}")
        contents[blob] = stream.read(int(size) + 1)[:-1]
    return contents


def read_staged(store: Path, commit: str, settings: Store) -> Merge:
    """Records whose staged text differs from the commit's come in. Deleted ones have left."""
    # Git runs where the caller is, since a hook's GIT_INDEX_FILE is relative to that.
    top = Path(os.fsdecode(_git("rev-parse", "--show-toplevel")).rstrip("\n")).resolve()
    if not store.is_dir() or not store.resolve().is_relative_to(top):
        raise InputError(f"{store} is not a folder of the repository at {top}")
    prefix = "".join(f"{part}/" for part in store.resolve().relative_to(top).parts)
    where = ("--full-name", "-z", "--", os.path.relpath(store.resolve()))
    staged = _listing(_git("--literal-pathspecs", "ls-files", "-s", *where), prefix, 1, settings)
    before = {}
    if _has(f"{commit}^{{tree}}"):
        tree = _git("rev-parse", "--verify", "--end-of-options", f"{commit}^{{tree}}")
        listed = _git("--literal-pathspecs", "ls-tree", "-r", tree.decode().strip(), *where)
        before = _listing(listed, prefix, 2, settings)
    elif commit != "HEAD":  # a first commit has no HEAD yet
        raise InputError(f"{commit!r} is not a commit of this repository; has it been fetched?")

    before = {path: entry for path, entry in before.items() if path in staged}
    changed = {path: entry for path, entry in staged.items() if entry != before.get(path)}
    entries = [*before.values(), *changed.values()]
    contents = _contents({blob for mode, blob in entries if mode in _REGULAR})

    def read(path: str, mode: str, blob: str) -> records.Record:
        if mode in _REGULAR:
            return records.parse(path, contents[blob])
        return unreadable(path, "is not a regular file")

    return Merge(
        incoming=[
            Incoming(names.printable(str(store / path)), read(path, *entry), str(top))
            for path, entry in changed.items()
        ],
        store=[read(path, *entry) for path, entry in before.items()],
    )
