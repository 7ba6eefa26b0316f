"""Finds secrets in messages: by their shapes, by a small trained tagger, and by their having been found before."""

import hashlib
import re
from collections import OrderedDict
from collections.abc import Iterable, Iterator

from latewood.language.masks import Secret, apart, masked
from latewood.language.packs import has_cue
from latewood.masking import shapes, tagger

VERSION = "secrets@1"  # Raise it with new weights, and every store is searched again.
REMEMBERED = 200  # the latest secrets, which are masked wherever they come again

# Three figures, or figures or signs inside a word, or several capitals.
_FIGURES = re.compile(
    r"\d(?:\d\d|[A-Za-z!@#$%&*]|(?<=[A-Za-z]\d)|(?<=[a-z]-\d)|\d?[ .-]\d\d?[ .-]\d)"
    r"|[!@#$%&*_][A-Za-z0-9]|[a-z][A-Z][a-z]+[A-Z]"
)
_WINDOW, _OVERLAP = 1500, 300  # characters that the tagger reads at once
_LEAST_REPEATED, _LEAST_WORD = 6, 14  # characters. Shorter values, and plain words, come again by chance.
_MOST_KEPT = 4096

# By a hash of the text, since every recall is given the whole live chat again.
_found: dict[bytes, tuple[Secret, ...]] = {}


def find_secrets(text: str, previous: str = "") -> tuple[Secret, ...]:
    """`previous` is the turn before, masked. A bare answer is a secret only by that."""
    previous = previous[-tagger.CONTEXT :]
    key = hashlib.blake2b(f"{previous}\0{text}".encode(errors="replace"), digest_size=16).digest()
    if (found := _found.get(key)) is None:
        if len(_found) >= _MOST_KEPT:
            _found.clear()
        found = _found[key] = apart(_search(text, previous))
    return found


def _search(text: str, previous: str) -> Iterator[Secret]:
    yield from (*shapes.private_keys(text), *shapes.recovery_phrases(text))
    done = 0
    for start in range(0, max(1, len(text) - _OVERLAP), _WINDOW - _OVERLAP):
        window, before = text[start : start + _WINDOW], "" if start else previous
        if may_hold_secret(window) or has_cue("secret", before):
            tagged = tagger.read(window, before)
            inside = (*shapes.tokens(window), *shapes.numbers(window, tagged.most), *tagged.secrets())
            for begin, end, kind in apart(inside):
                stop = start + end
                if end >= _WINDOW - 1 and stop > done:  # It goes on beyond the window.
                    stop = done = shapes.end_of_word(text, stop)
                yield Secret(start + begin, stop, kind)


def may_hold_secret(text: str) -> bool:
    """A quick test, which spares most chat the tagger."""
    return bool(_FIGURES.search(text)) or has_cue("secret", text)


class Scanner:
    """Goes through one user's messages in order."""

    def __init__(
        self, known: Iterable[tuple[str, str]] = (), previous: str = "", just_said: Iterable[str] = ()
    ) -> None:
        """`known` has earlier secrets and their kinds, and `just_said` those that `previous` hides."""
        self._known = OrderedDict(known)
        self._previous, self._just_said = previous, set(just_said)

    def scan(self, text: str, *, follows: bool = True, marked: Iterable[Secret] = ()) -> tuple[Secret, ...]:
        """`follows` says that it is of the last one's session. What is `marked` stays so."""
        found = apart([*marked, *find_secrets(text, self._previous * follows)])
        values = {text[start:stop]: kind for start, stop, kind in found}
        for value, kind in list(values.items())[-REMEMBERED:]:
            self._known[value] = kind
            self._known.move_to_end(value)
        while len(self._known) > REMEMBERED:
            self._known.popitem(last=False)
        self._just_said.update(values)
        found = apart([*found, *self._repeats(text)])
        self._previous, self._just_said = masked(text, found), {text[start:stop] for start, stop, _ in found}
        return found

    def _repeats(self, text: str) -> Iterator[Secret]:
        for value, kind in self._known.items():
            least = 3 if value in self._just_said else _LEAST_WORD if value.isalpha() else _LEAST_REPEATED
            if len(value) >= least and value in text:
                yield from (Secret(*span, kind) for span in _places(value, text))


def _places(value: str, text: str) -> Iterator[tuple[int, int]]:
    """Where it is no part of a longer word. A pattern made of it would stay in the cache of `re`."""
    stop = 0
    while (start := text.find(value, stop)) >= 0:
        stop = start + len(value)
        if not any(
            beside.isascii() and beside.isalnum() for beside in (text[start - 1 : start], text[stop : stop + 1])
        ):
            yield start, stop
