"""Turns what the reader found into claims. Where a rule agrees with it, the rule's wording and relation are kept."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from latewood.extraction.learned.heads import Clause, Span
from latewood.extraction.learned.reader import Findings
from latewood.extraction.learned.spans import snapped
from latewood.extraction.learned.wording import Statement, Wording
from latewood.language.claims import ASSISTANT, DATED, LEARNED, OF_THE_ASSISTANT, SPEAKER, Claim
from latewood.language.dates import may_hold_date
from latewood.language.names import kin_of
from latewood.language.packs import has_cue, language_of
from latewood.language.relations import KINSHIPS, RELATIONS, of_kind, relation
from latewood.language.rules import read_claims
from latewood.language.sentences import overlap
from latewood.language.support import fits_relation
from latewood.language.terms import stems
from latewood.records import Message

# How likely a relation must be. A single one closes the fact before it, and a miss only leaves an open fact.
_UNLIKELY, _LIKELY, _SURE = 0.15, 0.6, 0.9
_CHANGE = 0.8  # how likely a change must be that has no word of one


def claims_of(found: Findings, message: Message, previous: Sequence[Message], owner_name: str | None) -> list[Claim]:
    text = message.content
    may_state = message.role == "user" and (found.stating or has_cue("my_kin", text[:2000]))
    ruled = read_claims(text, message.at.date()) if may_state else []
    ruled = [claim for claim in ruled if _is_borne_out(claim, found, text)]
    claims = []
    for clause in found.clauses:
        if (clause.kind in OF_THE_ASSISTANT) != (message.role == "assistant"):
            continue
        statement = Statement(clause, found, message, previous, owner_name)
        if clause.kind == "style" and statement.is_between_people:
            continue
        alike = [claim for claim in ruled if overlap(_place(claim, text), clause.span)]
        ruled = [_noted(claim, statement) if claim in alike else claim for claim in ruled]
        if not _says_it_all(alike, clause, text) and (wording := statement.worded()):
            claims.append(_claim(statement, wording, alike))
    return [*ruled, *claims]


def _is_borne_out(claim: Claim, found: Findings, text: str) -> bool:
    """A rule goes by words alone. It takes a pasted letter for the user's own, and Vercel for a town."""
    place = _place(claim, text)
    if any(overlap(place, span) for span in found.quotations):
        return False
    if claim.relation in KINSHIPS:  # "my sister Mia" is so even in a question.
        return True
    for clause in found.clauses:
        is_other_kind = clause.kind not in RELATIONS or clause.kind in DATED
        is_denied = is_other_kind and clause.kinds.get(claim.relation, 0) < _UNLIKELY
        if (
            is_denied
            and not claim.ends
            and relation(claim.relation).single
            and any(overlap(place, value) for value in clause.values)
        ):
            return False
    return any(overlap(place, span) for span in found.stating)


def _place(claim: Claim, text: str) -> Span:
    """Where a rule's value stands, or its whole sentence if it reworded the value."""
    start, stop = claim.span or (0, len(text))
    at = text.find(claim.value, start, stop) if claim.value else -1
    return (start, stop) if at < 0 else (at, at + len(claim.value))


def _says_it_all(ruled: Sequence[Claim], clause: Clause, text: str) -> bool:
    said, is_dated = set(stems(" ".join(claim.text for claim in ruled))), any(claim.days for claim in ruled)
    values = (text[slice(*snapped(text, value))] for value in clause.values)
    return bool(ruled) and all(said.issuperset(stems(one)) or (is_dated and may_hold_date(one)) for one in values)


def _is_change(statement: Statement) -> bool:
    """Whether it is put as one. Any bare value might be a new one, so the reader leans towards yes."""
    flags = statement.clause.flags
    return flags["changes"] > (0.5 if has_cue("change", statement.said) else _CHANGE) or flags["ends"] > 0.5


def _noted(claim: Claim, statement: Statement) -> Claim:
    is_constraint, changes = statement.clause.flags["constraint"] > 0.5, _is_change(statement)
    return replace(claim, constraint=claim.constraint or is_constraint, changes=claim.changes or changes)


def _claim(statement: Statement, wording: Wording, ruled: Iterable[Claim]) -> Claim:
    clause, message = statement.clause, statement.message
    name, subject = _relation(statement, wording), wording.subject
    if any(claim.relation.partition(":")[0] in (name, clause.kind) for claim in ruled):
        name = "other"  # It only adds a detail to the rule's fact.
    if message.role == "assistant":
        subject = ASSISTANT
    elif (
        name in KINSHIPS
        and name not in ("marital_status", "children")
        and _is_own_relative(subject, name, statement.value)
    ):
        subject = SPEAKER
    usual = of_kind(clause.kind).importance
    has_begun = statement.days and statement.days[0] <= message.at.date() and (name != "other" or _is_change(statement))
    claim = Claim(
        subject,
        name,
        statement.said if name in (*DATED, "goal", "style") else statement.value,
        wording.text,
        statement.days if name in DATED or has_begun else None,
        also=wording.also,
        origin=LEARNED,
        span=statement.span,
        kind=clause.kind,
        weight=round(min(0.95, usual + 0.25 * clause.weights["vital"] - 0.35 * clause.weights["minor"]), 2),
    )
    return _noted(claim, statement)


def _relation(statement: Statement, wording: Wording) -> str:
    """A known relation if the reader is sure enough of it, and otherwise "other"."""
    clause, message = statement.clause, statement.message
    kind, likelihood = clause.kind, clause.kinds[clause.kind]
    if kind == "event":
        return kind
    if clause.flags["ends"] > 0.5:
        return "other"
    if kind in ("plan", "promise"):
        return "event" if statement.days and statement.days[1] <= message.at.date() else "plan"
    if kind == "kin":
        kind = language_of(wording.text).retelling.kin_in(wording.text) or "other"
    if kind not in RELATIONS or likelihood < _LIKELY:
        return "other"
    is_answer = clause.flags["answer"] > 0.5
    if wording.leans and wording.subject == SPEAKER and not (is_answer and kind in KINSHIPS):
        return "other"  # "She is four" and "allergic to nuts" need not be said of the speaker.
    if (relation(kind).single or kind in KINSHIPS) and (likelihood < _SURE or len(clause.values) > 1):
        return "other"
    if is_answer and (has_cue("yes", statement.value) or has_cue("no", statement.value)):
        return "other"
    return kind if is_answer or fits_relation(kind, wording.text, statement.value) else "other"


def _is_own_relative(subject: str, name: str, value: str) -> bool:
    """In "my boss is Ana" and "my dog is Rex" the subject is the relative, and the relation is the speaker's."""
    kin = kin_of(subject)
    return kin == name or subject == value or (not kin and subject.startswith(SPEAKER))
