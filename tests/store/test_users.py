"""Users' keys, which every table's key starts with, and pages of users."""

from contextlib import closing

import pytest
from scenes import by_words, bytes_beside, contents

from latewood import InputError
from latewood.store import open_database, users
from latewood.tuning.prompts.caches import StoreCache

UNIQUE_KEYS = {
    "sqlite": """SELECT t.name, c.name FROM sqlite_master t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
        WHERE t.type = 'table' AND i."unique" AND c.seqno = 0
        UNION SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE c.pk = 1""",
    "postgres": """SELECT relname::text, attname::text FROM pg_index JOIN pg_class t ON t.oid = indrelid
        JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
        WHERE indisunique AND relnamespace = 'latewood'::regnamespace""",
}


def test_every_unique_key_of_a_users_data_starts_with_the_user(memory, store, store_kind):
    with closing(open_database(store)) as database, database.read() as sql:
        found = set(sql.execute(UNIQUE_KEYS[store_kind]).fetchall())
    assert {("messages", "user_key"), ("tuning_replies", "user_key")} <= found
    of_the_whole_store = ("access_keys", "meta", "migrations")
    assert [key for key in found if key[0] not in of_the_whole_store and key[1] != "user_key"] == [("users", "key")]


@pytest.mark.parametrize("limit", [1, 3, 20])
def test_pages_of_users_follow_code_points_and_miss_nobody(memory, limit):
    ids = ["ana", "Zoe", "小林", "é", "ana 2", "a_b", "100%", "😀", "ｚ"]
    for user in ids:
        memory.add("Hello.", user=user)
    found = []
    while page := memory.users(after=found[-1] if found else None, limit=limit):
        assert len(page) == min(limit, len(ids) - len(found)) and {user.messages for user in page} == {1}
        found += [user.id for user in page]
    assert found == sorted(ids)
    assert [len(memory.users(user="ana", after=after)) for after in ("Zoe", "ana")] == [1, 0]


def test_a_user_who_comes_back_meets_nothing_of_the_erased_one(memory, store):
    memory.add("The kettle is broken.", user="ana")
    assert "broken" in memory.recall("What about the kettle?", user="ana", reinforce=False).text
    with by_words(store) as other:
        other.forget(user="ana", everything=True)
        other.add("A ladder fell over in the garden this morning.", user="ana")
    found = memory.recall("What fell?", user="ana")
    assert [item.text for item in found.items] == ["User: A ladder fell over in the garden this morning."]


def test_two_ids_with_one_hash_never_share_a_memory(memory, monkeypatch):
    monkeypatch.setattr(users, "key_of", lambda user: 7)
    memory.add("I keep bees.", user="ana")
    with pytest.raises(InputError, match="same hash"):
        memory.add("I keep goats.", user="ben")
    assert (contents(memory, "ben"), memory.recall("What do I keep?", user="ben").items) == ([], ())
    memory.forget(user="ben", everything=True)
    assert contents(memory) == ["I keep bees."]


@pytest.mark.parametrize("scope", [{"ids": ["said"]}, {"everything": True}], ids=str)
def test_a_tuning_reply_that_drew_on_several_users_goes_with_any_of_them(memory, store, scope):
    for user in ("ana", "ben"):
        memory.add({"id": "said", "content": "Hello."}, user=user)
    cache = StoreCache(memory, ["ana", "ben"])
    for whose, reply in ((["ana", "ben"], "zq-both"), (["ana"], "zq-ana"), (["ben"], "zq-ben")):
        cache.put("request", whose, reply)
        assert cache.get("request", whose) == reply
    memory.forget(user="ben", **scope)
    assert [reply in bytes_beside(store) for reply in (b"zq-both", b"zq-ana", b"zq-ben")] == [False, True, False]
