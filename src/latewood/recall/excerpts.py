"""What to quote of a passage. Chat is wordy, and each sentence left out makes room for another line."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial
from itertools import groupby

from latewood.language.block import indented
from latewood.language.cuts import around, takes_back
from latewood.language.dates import annotate_dates
from latewood.language.labels import looks_like_ours
from latewood.language.packs import has_cue, language_of
from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import Span, is_question, overlap, sentence_spans
from latewood.language.terms import count_words, search_ids
from latewood.records import Message

# A quotation keeps so many words, or of a short passage this share: less loses what was meant.
_LEAST_WORDS, _LEAST_SHARE = 22, 0.56
_STOPS = " \n.!。！"
_MARGIN = 400  # characters beyond a passage in which its first and last sentences are looked for
_LONGEST_LISTING = 4000  # characters that are quoted for the sake of a few of their lines


@dataclass(eq=False)
class Part:
    """A sentence, or the lines of a listing. Most are never shown, so what costs time is left until it is needed."""

    span: Span  # in its message
    said: str
    show: Callable[[str], str]  # resolves a sentence's dates, or indents a listing
    terms: Sequence[int]
    words: int
    is_courtesy: bool = False
    is_listing: bool = False
    whole: "Part | None" = None  # the listing that it is a piece of

    @cached_property
    def text(self) -> str:
        return self.show(self.said)

    @cached_property
    def takes_back(self) -> bool:
        """Whether the part before it would mislead alone."""
        return not self.is_listing and takes_back(self.said)

    @cached_property
    def substance(self) -> float:
        if self.is_courtesy or self.is_listing:
            return -0.5 * self.is_listing
        cue = language_of(self.said).cue
        return (
            0.7 * bool(cue("specific").search(self.said))
            + 0.4 * bool(cue("first_person").search(self.said))
            - 0.4 * bool(cue("second_person").search(self.said))
            - 1.0 * is_question(self.said)
            + 0.05 * min(len(self.terms), 10)
        )


@dataclass(slots=True)
class Quotable:
    """A passage, read as far as can be without the question."""

    message: Message  # its content is left out, since the passage may be a small part of it
    extent: Span  # of the message's words
    parts: Sequence[Part]
    timeless: Sequence[Span]  # where the message tells of habits
    timed: bool

    @staticmethod
    def read(
        message: Message, span: Span, listings: Sequence[Span], names: Set[str], timeless: Sequence[Span], timed: bool
    ) -> "Quotable":
        text = message.content
        extent = len(text) - len(text.lstrip()), len(text.rstrip())
        quotable = Quotable(replace(message, content=""), extent, (), timeless, timed)
        quotable.parts = list(quotable._parts(text, span, listings, names))
        return quotable

    def excerpt(self, asked: frozenset[int], stated: Sequence[Span], *, whole: bool, is_best: bool) -> list[Part]:
        """The parts that bear on the question, and enough of the others to show what was meant.

        With `whole`, only courtesies go. A courtesy stays if it holds one of the `asked` terms. `stated` has the
        clauses that the question may be after.
        """
        parts = self.parts
        shared = [len(asked.intersection(part.terms)) for part in parts]
        said = [n for n, part in enumerate(parts) if shared[n] or not part.is_courtesy]
        if any(part.is_listing for part in parts):
            said = sorted(set(said) - self._unwanted_listings(shared, stated, is_best=is_best))
            most = max((shared[n] for n in said if not parts[n].is_listing), default=0)
            said = [n for n in said if whole or not parts[n].is_listing or shared[n] > most]  # They cost the most.
        if whole or len(said) < 2:
            return [parts[n] for n in said]
        for n in {n for span in stated for n in said if overlap(parts[n].span, span)}:
            shared[n] += 2
        wanted, kept = min(_LEAST_WORDS, _LEAST_SHARE * sum(part.words for part in parts)), set()
        for n in sorted(said, key=lambda n: 0.1 * n - 2 * shared[n] - parts[n].substance):
            if wanted <= 0 and shared[n] < 3:
                break
            kept.add(n)
            wanted -= parts[n].words
        return self._with_what_qualifies([parts[n] for n in sorted(kept)])

    def clauses(self, wanted: Sequence[Span]) -> list[Part]:
        """As little as holds these spans of the message, and still says the same."""
        found = []
        for part in self.parts:
            if inside := [span for span in wanted if overlap(span, part.span)]:
                start = part.span[0]
                begin, end = around(part.said, (min(inside)[0] - start, max(stop for _, stop in inside) - start))
                cut = self._sentence(part.said[begin:end], start + begin, frozenset())
                found.append(part if part.is_listing or cut.span == part.span else cut)
        return self._with_what_qualifies(found)

    def without(self, parts: Sequence[Part], taken: Sequence[Span]) -> list[Part]:
        """The parts, less what stands in the context already. A listing is not cut up."""
        for start, stop in taken:
            rest = []
            for part in parts:
                if not overlap(part.span, (start, stop)):
                    rest.append(part)
                elif not part.is_listing:
                    first = part.span[0]
                    ends = (part.said[: max(0, start - first)], first), (part.said[stop - first :], stop)
                    rest += [self._sentence(said, at, frozenset()) for said, at in ends if search_ids(said)]
            parts = rest
        return list(parts)

    def lines(self, parts: Sequence[Part]) -> list[tuple[str, bool]]:
        """Each run of prose and each listing, and whether it is one. An ellipsis shows every cut."""
        pieces, done = list[tuple[str, bool]](), self.extent[0]
        for part in parts:
            pieces += [("… ", False)] * (part.span[0] > done) + [(part.text, part.is_listing)]
            done = part.span[1]
        pieces += [("…", False)] * (done < self.extent[1])
        if not any(part.is_listing for part in parts):
            return [("".join([text for text, _ in pieces]).rstrip(), False)]
        for n in range(1, len(pieces)):  # After a listing, a cut needs no label of its own.
            if pieces[n][0].strip() == "…" and pieces[n - 1][1] and (n + 1 == len(pieces) or pieces[n + 1][1]):
                pieces[n] = "  …", True
        runs = groupby(pieces, lambda piece: piece[1])
        return [(("\n" * listing).join(text for text, _ in run).rstrip(), listing) for listing, run in runs]

    def _with_what_qualifies(self, kept: Sequence[Part]) -> list[Part]:
        found: list[Part] = []
        own: list[Part] = []
        for part in self.parts:
            inside = [one for one in kept if overlap(one.span, part.span)]
            own = inside or [part] * (bool(own) and part.takes_back)
            found += own
        return found

    def _unwanted_listings(self, shared: Sequence[int], stated: Sequence[Span], *, is_best: bool) -> set[int]:
        """A listing under a heading of its own, such as a gateway's metadata, is no part of the words around it."""
        parts, unwanted = self.parts, set[int]()
        prose = [n for n, part in enumerate(parts) if not part.is_listing]
        is_meant = any(shared[n] and has_cue("points_back", parts[n].said) for n in prose)
        is_about_prose = any(shared[n] or any(overlap(parts[n].span, span) for span in stated) for n in prose)
        for n in (n for n, part in enumerate(parts) if part.is_listing and not shared[n] and not is_meant):
            heading = [n - 1] if n and parts[n - 1].said.rstrip().endswith((":", "：")) else []
            is_own = not heading and (parts[n].whole or parts[n]).span[0] == parts[n].span[0]
            if not any(shared[m] for m in heading or prose * is_own) and (is_about_prose or not is_best):
                unwanted.update([n, *heading])
        return unwanted

    def _parts(self, text: str, span: Span, listings: Sequence[Span], names: Set[str]) -> Iterator[Part]:
        """Those that the passage touches, and the next one if it takes back the last."""
        (first, last), done = span, max(0, span[0] - _MARGIN)
        end = min(len(text), last + _MARGIN)
        for start, stop in [*(one for one in listings if overlap(one, (done, end))), (end, end)]:
            for begin, after in ((done + a, done + b) for a, b in sentence_spans(text[done:start])):
                if overlap((begin, after), span) or (
                    last <= begin and not text[last:begin].strip(_STOPS) and takes_back(text[begin:after])
                ):
                    yield self._sentence(text[begin:after], begin, names)
            if start < stop and start <= last and first < stop:
                lines = max(start, text.rfind("\n", max(0, first - _MARGIN), first) + 1, first - _MARGIN)
                lines_end = min(stop, text.find("\n", max(start, last - 1), end) + 1 or end)
                yield _listing(text, (lines, lines_end), (start, stop), names)
            done = max(done, stop)

    def _sentence(self, said: str, start: int, names: Set[str]) -> Part:
        ids, show = search_ids(said), partial(_dated, self.message.at.date(), self.timeless, start)
        is_courtesy = not said.strip() or is_pleasantry(said, names, ids)
        return Part((start, start + len(said)), said, show if self.timed else str, ids, count_words(said), is_courtesy)


def _dated(today: date, timeless: Sequence[Span], start: int, sentence: str) -> str:
    return annotate_dates(sentence, today, timeless=[(begin - start, end - start) for begin, end in timeless])


def _listing(text: str, lines: Span, whole: Span, names: Set[str]) -> Part:
    said = text[slice(*lines)]
    show = partial(indented, looks_like_ours=partial(looks_like_ours, names=names))
    is_piece = lines != whole and whole[1] - whole[0] <= _LONGEST_LISTING
    rest = _listing(text, whole, whole, names) if is_piece else None
    return Part(lines, said, show, search_ids(said), count_words(said), is_listing=True, whole=rest)
