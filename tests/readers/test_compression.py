import bz2
import gzip
import json
import lzma
from contextlib import closing
from functools import partial

import pyarrow as pa
import pytest

from memcensus.archive.intake import Intake
from memcensus.errors import InputError
from memcensus.readers import streams
from memcensus.readers.streams import File

T = "2026-01-05T01:00:00Z"
PACK = {
    "gz": gzip.compress,
    "bz2": partial(bz2.compress, compresslevel=1),
    "xz": partial(lzma.compress, preset=0),
    "zst": partial(pa.compress, codec="zstd", asbytes=True),
}
each_format = pytest.mark.parametrize("suffix", PACK)


def rows(ids, header="ts,item_id\n"):
    return (header + "".join(f"{T},{each}\n" for each in ids)).encode()


def is_cut_short(path, tmp_path):
    with closing(Intake("serves", "log", tmp_path / "intake", {}, print)) as intake:
        list(File(path, intake=intake).lines())
    intake.folder.rmdir()
    return intake.is_cut_short


@each_format
def test_content_decides_and_joined_streams_read_whole(suffix, write, reading, tmp_path):
    parts = [rows("ab"), b"", rows("c", ""), rows("d", "").rstrip()]
    file = write("log", b"".join(map(PACK[suffix], parts)))
    assert reading("serves", file)("serves", "item_id") == list("abcd")
    assert not is_cut_short(file, tmp_path)


def test_padding_between_xz_streams_and_a_skippable_zstd_frame(write, reading):
    padded = PACK["xz"](rows("a")) + bytes(8) + PACK["xz"](rows("b", "")) + bytes(4)
    skipping = b"P*M\x18\x04\0\0\0size" + PACK["zst"](rows("ab"))
    for data in (padded, skipping):
        assert reading("serves", write("log", data))("serves", "item_id") == ["a", "b"]


@each_format
def test_a_source_that_is_no_table_reads_it_too(suffix, write, reading):
    brief = {"ts": T, "servido": "controle", "ids_controle": ["a"], "ids_tratado": []}
    file = write("shadow", PACK[suffix](json.dumps(brief).encode()))
    assert reading("nox-shadow-log", file)("serves", "item_id") == ["a"]


@each_format
def test_a_log_that_is_cut_anywhere_gives_whole_rows_and_says_so(suffix, write, reading, tmp_path):
    ids = [str(7919**n) for n in range(1, 6)]
    data = PACK[suffix](rows(ids))
    for size in range(len(data)):
        file = write(f"log.{suffix}", data[:size])
        found = reading("serves", file)
        assert found("serves", "item_id") == ids[: len(found.tables["serves"])]
        assert found.rejects == [] and is_cut_short(file, tmp_path)


@each_format
@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_cut_at_the_start_of_a_later_stream_is_no_damage(size, suffix, write, reading, tmp_path):
    file = write("log", PACK[suffix](rows("a")) + PACK[suffix](rows("b", ""))[:size])
    assert reading("serves", file)("serves", "item_id") == ["a"]
    assert is_cut_short(file, tmp_path)


@each_format
def test_a_long_log_that_is_cut_in_half(suffix, write, reading):
    ids = [str(n * 7919**3) for n in range(20_000)]
    data = PACK[suffix](rows(ids))
    found = reading("serves", write("log", data[: len(data) // 2]))("serves", "item_id")
    assert len(found) > 5000 and found == ids[: len(found)]


@each_format
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize(
    "text",
    [
        f"ts,item_id\n{T},12\n{T},12",
        f"ts,item_id\n{T},12\n{T},上",
        f'{{"ts": "{T}", "item_id": 12}}\n{{"ts": "{T}", "item_id": 13}}',
    ],
)
def test_a_cut_line_that_looks_whole_is_no_row(text, encoding, suffix, write, reading):
    data = PACK[suffix](text.encode(encoding)) + PACK[suffix](b"3\n")[:8]
    found = reading("serves", write("log", data), encoding=encoding)
    assert (found("serves", "item_id"), found.rejects) == (["12"], [])


@each_format
@pytest.mark.parametrize("size", [0, 1, 12, -1])
def test_a_cut_corpus_is_refused(size, suffix, write, reading):
    with pytest.raises(InputError, match="cut short"):
        reading("items", write(f"c.csv.{suffix}", PACK[suffix](b"id\na\nb\n")[:size]))


@each_format
def test_a_damaged_later_stream_is_refused(suffix, write, reading):
    data = PACK[suffix](rows("a"))
    with pytest.raises(InputError, match="is a damaged"):
        reading("serves", write("log", data + data[:2] + b"junk" * 9))


@each_format
def test_the_size_limits_apply(suffix, write, reading, monkeypatch):
    file = write("c", PACK[suffix](b"id,text\na," + b"x" * 2_500_000))
    with pytest.raises(InputError, match="over 2 MB"):
        reading("items", file, max_decompressed_mb=2)
    monkeypatch.setattr(streams, "RATIO_APPLIES_FROM_MB", 1)
    with pytest.raises(InputError, match="over 200 times its size"):
        reading("items", file)
