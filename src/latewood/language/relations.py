"""The kinds of fact, and what follows from each kind: whether a new value replaces the old, and how much it matters."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Relation:
    section: str  # of a profile
    importance: float
    single: bool = False  # one value at a time
    family: str | None = None  # relations of one family contradict each other about the same value


_KIN = """mother father sister brother son daughter child grandmother grandfather grandchild aunt uncle cousin
    niece nephew friend colleague roommate neighbour""".split()

RELATIONS = {
    "name": Relation("identity", 0.9, single=True),
    "age": Relation("identity", 0.75, single=True),
    "birthday": Relation("identity", 0.9, single=True),
    "birth_year": Relation("identity", 0.8, single=True),
    "lives_in": Relation("identity", 0.85, single=True),
    "comes_from": Relation("identity", 0.8, single=True),
    "speaks": Relation("identity", 0.75),
    "trait": Relation("personality", 0.75),
    "job": Relation("work", 0.85, single=True),
    "works_at": Relation("work", 0.85, single=True),
    "studies": Relation("work", 0.75),
    "studies_at": Relation("work", 0.8, single=True),
    "partner": Relation("relationships", 0.9, single=True),
    "marital_status": Relation("relationships", 0.85, single=True),
    "boss": Relation("relationships", 0.75, single=True),
    "children": Relation("relationships", 0.85, single=True),  # how many
    **dict.fromkeys(_KIN, Relation("relationships", 0.8)),
    "pet": Relation("relationships", 0.8),
    "hobby": Relation("interests", 0.75),
    "likes": Relation("interests", 0.75, family="taste"),
    "dislikes": Relation("preferences", 0.75, family="taste"),
    "prefers": Relation("preferences", 0.75, family="taste"),
    "avoids": Relation("preferences", 0.8, family="taste"),
    "favourite": Relation("interests", 0.75, single=True),  # written favourite:food, favourite:colour and so on
    "diet": Relation("health", 0.9, single=True),
    "allergic_to": Relation("health", 0.95),
    "condition": Relation("health", 0.9),
    "values": Relation("values", 0.75),
    "owns": Relation("possessions", 0.6),
    "goal": Relation("goals", 0.75),
    "plan": Relation("goals", 0.7),
    "event": Relation("life events", 0.7),
    "style": Relation("way of talking", 0.85),  # how they want the assistant to answer
}
KINSHIPS = [name for name, kind in RELATIONS.items() if kind.section == "relationships"]
_OTHER = Relation("other", 0.6)
# What the reader calls the facts that fit no relation. training/LABELS.md explains them.
_OPEN_KINDS = {
    "health": Relation("health", 0.8),
    "work": Relation("work", 0.7),
    "study": Relation("work", 0.7),
    "home": Relation("home", 0.75),
    "money": Relation("money", 0.65),
    "routine": Relation("routines", 0.75),
    "list": Relation("lists", 0.6),
    "kin": Relation("relationships", 0.8),
    "people": Relation("relationships", 0.7),
    "pastime": Relation("interests", 0.7),
}
# Those that a model may choose from.
OPEN_KINDS = (*(name for name in _OPEN_KINDS if name != "kin"), "decision", "other")
NAMEABLE = (*(name for name in RELATIONS if name != "favourite"), "promise", *OPEN_KINDS)
BINDING = ("allergic_to", "diet", "avoids", "condition")  # Advice that ignores one of these may do harm.


def relation(name: str) -> Relation:
    return RELATIONS.get(name.partition(":")[0], _OTHER)


def of_kind(kind: str) -> Relation:
    return _OPEN_KINDS.get(kind) or relation(kind)
