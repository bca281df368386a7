import sqlite3
from contextlib import closing

import pytest

from memcensus.errors import InputError


@pytest.fixture
def database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "app.db")) as db:
        db.executescript("""
            pragma synchronous = off;
            create table lists (ids); insert into lists values ('["a", "b"]');
            create view listed as select value as id from lists, json_each(ids);
            create virtual table words using fts5(id); insert into words values ('a'), ('b')""")
    return tmp_path / "app.db"


@pytest.mark.parametrize(
    "query",
    [
        "select value as id from lists, json_each(ids);",
        "select atom as id from lists, json_tree(ids) where atom is not null -- leaves",
        "select * from listed",
        "select id from words where words match 'a OR b'",
        "with recursive n(i) as (values (97) union select 98 from n) select char(i) as id from n",
        "select char(97 + cid) as id from pragma_table_info('sqlite_master') limit 2",
    ],
)
def test_any_read_is_allowed(query, database, reading):
    assert reading("items", database, query=query)("items", "item_id") == ["a", "b"]


@pytest.mark.parametrize(
    "query",
    [
        "delete from lists where ids in (select value from json_each('[1]')) returning ids as id",
        "with one as (select 1) insert into lists select * from one",
        "update lists set ids = (select 1)",
        "create temp table copy as select * from lists",
        "pragma user_version = 7",
        "attach '{folder}/new.db' as other",
        "attach (select '{folder}/new.db') as other",
        "vacuum into (select '{folder}/new.db')",
        "select 1 as id; delete from lists",
    ],
)
def test_nothing_else_is(query, database, reading):
    before = database.read_bytes()
    with pytest.raises(InputError, match=r"may only read|one statement|cannot VACUUM"):
        reading("items", database, query=query.format(folder=database.parent))
    assert (list(database.parent.iterdir()), database.read_bytes()) == ([database], before)
