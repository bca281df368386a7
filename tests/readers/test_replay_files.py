import json

import pytest

from memcensus.errors import InputError
from memcensus.readers.replay_files import read_candidates, read_rankings


@pytest.mark.parametrize(
    "text",
    [
        "# chosen by hand\na|b|c|d,S2,007\n",
        "sep=;\na|b|c|d;S2;007\n",
        'group|severity|chunk_id\n"a|b|c|d"|S2|007\n',
        'note,group,severity,item_id\n"two\nlines",a|b|c|d,S2,007\n',
        '{"Group": "a|b|c|d", "severity": "s2", "id": "007"}\n',
    ],
)
def test_candidates_in_each_form(text, write):
    assert read_candidates(write("c.csv", text)) == [("a|b|c|d", 0.5, "007")]


@pytest.mark.parametrize(
    "text",
    [
        "r;a;;1,250;1\n",
        "brief_id\tid\tlast_served\tscore\tslots\nr\ta\tnull\t1,25\t1\n",
        json.dumps({"request_id": "r", "item_id": "a", "score": 1.25, "slots": 1}),
    ],
)
def test_rankings_in_each_form(text, write):
    assert read_rankings(write("r.csv", text), ["r"]) == {"r": (1, [("a", None, 1.25)])}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("r,a,1,1,1\nr,b,1,1,1,9\n", "line 2: has 6 fields, not 5$"),
        ('r,a,1,"1,250",1\n', "line 1: score is not a number"),
        ("request_id,id,order,score,slots\n", "recognised as key; its columns are .* slots$"),
        ('{"request_id": "r", "id": "a", "score": 1}', "line 1: slots is missing$"),
        ("r,é,1,1,1\n".encode() + b"r,\xe9,1,1,1\n", "line 2: is not UTF-8$"),
    ],
)
def test_the_first_bad_row_stops_the_run(content, cause, write):
    with pytest.raises(InputError, match=cause):
        read_rankings(write("r.csv", content), ["r"])


def test_only_rankings_may_be_empty(write):
    assert read_rankings(write("e.csv", ""), ["r"]) == {}
    with pytest.raises(InputError, match="lists no candidate"):
        read_candidates(write("e.csv", ""))
