"""A secret, for a question that asks for that very one. Everywhere else it stays masked."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace

import numpy as np

from latewood.language.cuts import takes_back
from latewood.language.masks import LABELS, Secret, label_spans
from latewood.language.packs import has_cue, language_of
from latewood.language.sentences import Span, at_pauses, overlap, sentence_spans, sentences
from latewood.language.terms import listed_stems, stems
from latewood.masking import tagger
from latewood.recall.candidates import Candidate, quoting
from latewood.recall.excerpts import Part, Quotable
from latewood.recall.pool import are_marked
from latewood.recall.retrieve import Search
from latewood.recall.scope import in_scope
from latewood.records import Message
from latewood.store import messages
from latewood.store.database import Sql

_MOST_MESSAGES, _MOST_OF_ONE, _MOST_SHOWN = 24, 50, 3
_QUESTION, _AROUND = 600, 200  # characters that are read of the question's end, and on each side of a secret
# People call a PIN a password, and a card an account.
_FAMILY = {
    "password": "word",
    "pin": "word",
    "token": "word",
    "key": "word",
    "card": "bank",
    "bank": "bank",
    "id": "id",
}


@dataclass(frozen=True, slots=True)
class _Stored:
    seq: int
    message: Message  # masked
    secret: Secret
    label: Span
    value: str
    near: Set[str]  # the words that tell what it is for,
    far: Set[str]  # and those that may


def asked(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    seqs = search.pool.columns["seq"]
    slots = np.flatnonzero(are_marked(search.index.with_secrets, seqs))
    if not len(slots) or not (wanted := list(tagger.read(text := search.request.chat[-1][-_QUESTION:]).questions())):
        return
    best = list(dict.fromkeys(seqs[slots[np.argsort(-search.scores[slots])]].tolist()))[:_MOST_MESSAGES]
    stored = list(_stored(sql, search, best))
    meant = [one for start, stop, kind in wanted for one in _meant(stored, kind, text[start:stop], text)]
    meant = [*_replacing(sql, search, meant), *meant]
    for seq in dict.fromkeys(one.seq for one in meant):
        yield _line(search, sorted({one.label: one for one in meant if one.seq == seq}.values(), key=lambda s: s.label))


def _replacing(sql: Sql, search: Search, meant: Sequence[_Stored]) -> Iterator[_Stored]:
    """The secret of a message by which the user replaced one of these. It need not say again what it is for."""
    for old in meant:
        closer = search.index.fact_base.replacement(old.message.id, search.clock.until)
        if closer and in_scope(sql, search, [closer.message]):
            yield from _meant(list(_stored(sql, search, [closer.seq])), old.secret.kind)


def _meant(stored: Sequence[_Stored], kind: str, name: str = "", question: str = "") -> list[_Stored]:
    """Those that fit best, the latest first, since a password may have been changed."""
    named, around = _telling(name), _telling(question)
    if name and (not named or _FAMILY[kind] == "word") and not has_cue("names_a_secret", question):
        return []  # "The number" may be any, and "the wifi" is not its password.

    def fit(one: _Stored) -> tuple[float, ...]:
        shared = (len(words & one.near) + 0.6 * len(words & one.far - one.near) for words in (named, around))
        return *shared, one.secret.kind == kind

    def is_named(one: _Stored) -> bool:
        is_short_for = named & _initials(one.message.content[: one.label[0]][-_AROUND:]) or _initials(name) & one.near
        return bool(is_short_for) or 2 * len(named & (one.near | one.far)) >= len(named)

    alike = [one for one in stored if _FAMILY[one.secret.kind] == _FAMILY[kind] and is_named(one)]
    if not named and not any(fit(one)[1] for one in alike):  # "My password" is one only if there is no other.
        alike = [one for one in alike if one.secret.kind == kind] or alike
        alike *= len({one.value for one in alike}) == 1
    best = max(map(fit, alike), default=None)
    latest = sorted(
        (one for one in alike if fit(one) == best), key=lambda one: (one.message.role == "user", one.message.at)
    )
    return list({one.value: one for one in latest}.values())[::-1][:_MOST_SHOWN]


def _stored(sql: Sql, search: Search, seqs: Sequence[int]) -> Iterator[_Stored]:
    key = search.owner.key
    said = messages.by_seq(sql, key, [seq - back for seq in seqs for back in (0, 1)])
    whole = messages.whole(sql, key, said)
    for seq, secrets in messages.secrets(sql, key, seqs).items():
        text, labels, before = said[seq].content, label_spans(secrets), said.get(seq - 1)
        # A bare answer is for whatever was asked.
        is_bare = len(text) < _AROUND // 2 and before and before.session == said[seq].session and seq - 1 not in seqs
        asked = before.content[-_AROUND:] if before and is_bare and before.role != said[seq].role else ""
        names = _names(text, secrets, asked)
        for secret, label, (near, far) in zip(secrets[:_MOST_OF_ONE], labels, names, strict=False):
            yield _Stored(seq, said[seq], secret, label, whole[seq].content[secret.start : secret.stop], near, far)


def _names(text: str, secrets: Sequence[Secret], asked: str) -> Iterator[tuple[Set[str], Set[str]]]:
    """For each secret, the telling words of its clause, and those of its sentence or, failing a name, from around."""
    labels, done, near = label_spans(secrets), 0, set[str]()
    for secret, (start, stop) in zip(secrets, labels, strict=True):
        lead = text[max(done, start - _AROUND) : start]
        tail = text[stop : stop + _AROUND] * (stop == labels[-1][1])
        clause = "".join(at_pauses(lead)[-1:])
        # In "from [PIN] to [PIN]", or after "Sorry, I meant", it is for the same thing as the one before.
        if not done or (_telling(lead) and not takes_back(lead.lstrip(" .,。，"))):
            near = _telling(f"{clause} {''.join(at_pauses(tail)[:1])} {LABELS[secret.kind]}")
        if has_cue("secret", clause) and _telling(clause):
            further = f"{''.join(sentences(lead)[-1:])} {''.join(sentences(tail)[:1])}"
        else:
            further = f"{asked} {text[max(0, start - _AROUND) : start]} {tail}"
        yield near, _telling(further)
        done = stop


def _telling(text: str) -> set[str]:
    return set(stems(text.replace("-", ""))) - listed_stems(language_of(text), "of_secrets")  # Wi-Fi is wifi.


def _initials(text: str) -> set[str]:
    """Of what ends in "number", as in SSN."""
    words = text.lower().split()
    return {
        "".join(word[0] for word in words[max(0, n - 2) : n + 1]) for n, word in enumerate(words) if word == "number"
    } - {"n"}


def _line(search: Search, shown: Sequence[_Stored]) -> Candidate:
    """The sentences of one message that hold them, and any that takes one back. No secret is read as a date."""
    message, parts = shown[0].message, list[Part]()
    text = message.content
    for start, stop in sentence_spans(text):
        if inside := [one for one in shown if overlap(one.label, (start, stop))]:
            first, last = max(start, inside[0].label[0] - _AROUND), min(stop, inside[-1].label[1] + _AROUND)
        elif parts and parts[-1].span[1] == start and takes_back(text[start:stop]):
            first, last = start, min(stop, start + _AROUND)
        else:
            continue
        said = text[first:last]
        for one in reversed(inside):
            said = said[: one.label[0] - first] + one.value + said[one.label[1] - first :]
        parts.append(Part((first, last), said, str, (), 0))
    quotable = Quotable.read(message, (0, 0), (), search.names, (), False)
    line = quoting(
        search, Candidate("message", search.leading_score, reason="secret"), (shown[0].seq, 0), quotable, parts
    )
    return replace(line, relevance=max(0.9, search.relevance_of([shown[0].seq])))
