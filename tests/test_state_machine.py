"""Any order of add, recall, consolidate, forget and reopen, over several users, agrees with a dict of messages."""

from datetime import timedelta

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from scenes import START, by_words, sources, tree

SAYINGS = {
    **{f"I live in {city}.": ("home", city) for city in ("Lisbon", "Oslo", "Quito")},
    **{f"I am allergic to {food}.": ("allergy", food) for food in ("peanuts", "sesame")},
    "The harbour ferry was late.": ("", "ferry"),
}
USERS = ("ana", "ben", "cai")
users = st.sampled_from(USERS)
sayings = st.sampled_from(list(SAYINGS))
# The same session, day, week and month, and the next of each.
moments = st.sampled_from([START + timedelta(hours=hours) for hours in (0, 0.1, 5, 24, 25, 200, 800, 801)])


class Machine(RuleBasedStateMachine):
    def __init__(self, store):
        super().__init__()
        self.store, self.memory = store, by_words(store)
        self.said = {user: {} for user in USERS}  # by id: (time, text)
        self.erased = {user: {} for user in USERS}
        self.made = 0

    def teardown(self):
        with self.memory:
            self.consolidate()
            for user in USERS:
                self.memory.forget(user=user, everything=True)

    @rule(user=users, turns=st.lists(st.tuples(moments, sayings), min_size=1, max_size=4))
    def add(self, user, turns):
        # A second apart, so that no two claims tie.
        new = {f"m{n}": (at + timedelta(seconds=n), text) for n, (at, text) in enumerate(turns, self.made)}
        self.made += len(new)
        assert self.send(user, new) == list(new)
        self.said[user] |= new

    @rule(user=users)
    def resend_all_that_was_ever_said(self, user):
        renamed = {f"again-{id_}": turn for id_, turn in self.erased[user].items()}
        if turns := self.said[user] | self.erased[user] | renamed:
            assert self.send(user, turns) == list(self.said[user])

    def send(self, user, turns):
        messages = [{"id": id_, "at": at, "content": text} for id_, (at, text) in turns.items()]
        return [message.id for message in self.memory.add(messages, user=user)]

    @rule(user=users, saying=sayings)
    def recall(self, user, saying):
        found = self.memory.recall(SAYINGS[saying][1], user=user, budget=2000)
        assert set(sources(found)) <= self.said[user].keys()
        texts = {text for _, text in self.said[user].values()}
        assert (SAYINGS[saying][1] in found.text) == (saying in texts)
        assert not [text for text, (_, value) in SAYINGS.items() if value in found.text and text not in texts]

    @rule()
    def consolidate(self):
        assert self.memory.consolidate().failed == 0
        assert self.memory.check().faults == ()
        for user, said in self.said.items():
            told = [SAYINGS[text] for _, text in sorted(said.values())]
            home = [value for kind, value in told if kind == "home"][-1:]
            allergies = {value for kind, value in told if kind == "allergy"}
            assert sorted(fact.value for fact in self.memory.facts(user=user)) == sorted([*home, *allergies])
            days = [node.start.date() for node in self.memory.timeline(user=user, level="day")]
            assert days == sorted({at.date() for at, _ in said.values()})

    @rule(user=users, place=st.integers(0, 20))
    def forget(self, user, place):
        if ids := list(self.said[user]):
            id_ = ids[place % len(ids)]
            assert self.memory.forget(user=user, ids=[id_]).messages == (id_,)
            self.erased[user][id_] = self.said[user].pop(id_)
            assert self.memory.check(user=user).faults == ()

    @rule(user=users)
    def forget_everything(self, user):
        assert set(self.memory.forget(user=user, everything=True).messages) == self.said[user].keys()
        self.said[user], self.erased[user] = {}, {}

    @rule()
    def reopen(self):
        self.memory.close()
        self.memory = by_words(self.store)

    @invariant()
    def holds_what_was_said_and_cites_nothing_else(self):
        for user, said in self.said.items():
            assert {m.id: (m.at, m.content) for m in self.memory.messages(user=user)} == said
            derived = [*self.memory.facts(user=user, history=True), *tree(self.memory, user).values()] if said else []
            assert {source for record in derived for source in record.sources} <= said.keys()


def test_memory_agrees_with_a_simple_model(store):
    chosen = settings(
        max_examples=10,
        phases=[Phase.generate],
        stateful_step_count=25,
        derandomize=True,
        deadline=None,
        suppress_health_check=[*HealthCheck],
    )
    run_state_machine_as_test(lambda: Machine(store), settings=chosen)
