"""Words a clause so that it stands alone: a name for "I" and "she", the question of a bare answer, and its dates.

Every word but a few fixed ones is from the messages that it cites, so nothing can be invented. Where retelling is not
safe, the clause is quoted.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from latewood.extraction.learned.heads import Clause, Span
from latewood.extraction.learned.reader import Findings
from latewood.extraction.learned.spans import sentence_around, snapped, whole, with_lead_up
from latewood.language.claims import SPEAKER, TIMELESS
from latewood.language.dates import DateMention, find_dates, format_span
from latewood.language.names import kin_of
from latewood.language.packs import CJK_RUN, has_cue, language_of, written_in
from latewood.language.pleasantries import is_pleasantry
from latewood.language.rules import Days
from latewood.language.sentences import clipped, is_question, sentences
from latewood.language.terms import terms
from latewood.language.tokens import estimate_tokens
from latewood.records import Message

_LONGEST, _LONGEST_QUESTION, _LONGEST_TOPIC = 70, 28, 8  # tokens
_SHORT, _LONG_SENTENCE = 55, 25  # tokens
_LEAST_CONFIDENCE = (0.6, 0.78, 0.92)  # with no reason for doubt, with one, and with two
_SURE_TOPIC = 0.6
_FEW_TERMS = 5
_DOUBTFUL_DAYS, _UNLIKELY_DAYS = 183, 300  # from today. The same date of another year is nearer, or much nearer.
_CLOSING = 600  # characters of the message before in which its question is looked for
_AROUND = 80  # characters on each side in which a date's tense, or a joke, is looked for


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    subject: str = SPEAKER
    also: tuple[str, ...] = ()
    leans: bool = False  # on words outside the clause, so it may not be about the speaker


@dataclass(frozen=True)
class Statement:
    """One clause, where it was said."""

    clause: Clause
    found: Findings
    message: Message
    previous: Sequence[Message]
    owner_name: str | None

    @cached_property
    def span(self) -> Span:
        others = [other.span for other in self.found.clauses if other is not self.clause]
        return whole(self.message.content, self.clause, [*others, *self.found.quotations, *self.found.secrets])

    @cached_property
    def said(self) -> str:
        return clipped(_words(self.message.content, self.span), _LONGEST)

    @cached_property
    def value(self) -> str:
        values = filter(None, dict.fromkeys(_words(self.message.content, value) for value in self.clause.values))
        return clipped(written_in(self.said).phrase("comma").join(values), _LONGEST) or self.said

    @property
    def days(self) -> Days | None:
        return (self._dates[0].start, self._dates[0].end) if self._dates else None

    def worded(self) -> Wording | None:
        """None if it is too doubtful, or cannot be made to stand alone."""
        if not any(map(str.isalnum, self.said)) or self.clause.confidence < self._least_confidence:
            return None
        if self.message.role == "assistant":
            wording: Wording | None = Wording(written_in(self.said).phrase(self.clause.kind, self._text))
        elif self._question and self.clause.flags["answer"] > 0.5:
            wording = self._answered()
        elif self._is_cut_loose or (self._leans and not self._topic):
            wording = self._quoted_with_lead_up()
        else:
            wording = self._told()
        if not wording:
            return None
        text, language = wording.text, written_in(f"{self.said} {self._question * bool(wording.also)}")
        if len(self._dates) == 1 and self._dates[0].relative and self.days:
            text = language.phrase("dated", text, format_span(*self.days))
        if text.partition(" ")[0].islower() and not CJK_RUN.search(text):  # Not "iPhone", with its own capitals.
            text = text[0].upper() + text[1:]
        return replace(wording, text=text + language.phrase("stop"))

    @property
    def is_between_people(self) -> bool:
        return any(one.role == "user" and one.name != self.message.name for one in self.previous)

    @property
    def _least_confidence(self) -> float:
        """A short message to an assistant seldom wastes words. A long one gives more chances to be wrong, friends talk
        much of the world, and most that a long reply says it will do is done in that reply.
        """
        if has_cue("joking", sentences(self.message.content[self.span[0] : self.span[1] + _AROUND])[0]):
            return math.inf
        if estimate_tokens(self.message.content[:2000]) <= _SHORT and not self.is_between_people:
            return 0
        if self.message.role == "assistant":
            return _LEAST_CONFIDENCE[-1]
        is_anchored = self._subject or self._topic or self.clause.opening or self.clause.flags["answer"] > 0.5
        # Chinese leaves out its subjects as a matter of course.
        is_fragment = not (is_anchored or has_cue("any_first_person", self.said) or CJK_RUN.search(self.said))
        return _LEAST_CONFIDENCE[is_fragment + self.is_between_people]

    def _answered(self) -> Wording:
        language, (topic, also) = written_in(f"{self.said} {self._question}"), self._topic or ("", ())
        text, subject = (
            language.phrase("answered", SPEAKER, self._question, self._text),
            language.retelling.subject(topic),
        )
        if is_unsaid := not set(terms(topic)) <= set(terms(text)):
            text = language.phrase("about", text, language.retelling.in_third_person(topic) or topic)
        sources = tuple(dict.fromkeys([self.previous[0].id, *also * is_unsaid]))
        return Wording(
            text, subject if kin_of(subject) else SPEAKER, sources, leans=is_unsaid or self._leans_on_pronoun
        )

    def _quoted_with_lead_up(self) -> Wording | None:
        content = self.message.content
        if self.is_between_people:  # What "it" is stands as a rule in the other's message, or in a picture.
            return None
        if span := with_lead_up(content, self.span, [*self.found.quotations, *self.found.secrets]):
            return Wording(written_in(self.said).phrase("says", SPEAKER, _words(content, span)), leans=True)
        return replace(self._answered(), leans=True) if self._question and not self._is_in_prose else None

    def _told(self) -> Wording:
        language, text, subject, opening = written_in(self.said), self._text, self._subject, self.clause.opening
        retelling, space, (topic, also) = language.retelling, language.phrase("space"), self._topic or ("", ())
        if topic and (self._leans_on_pronoun or not subject) and (named := retelling.with_topic(text, topic)):
            text, subject = named, topic
        elif topic and opening == "+about" and not subject and not has_cue("opens_with_me", text):
            text, subject = topic + space + _continued(text), topic
        elif self._leans_on_pronoun:
            subject = topic
        elif opening and opening != "+about" and not subject and self._opens_bare:
            text = opening[1:] + space + _continued(text)
        about = retelling.subject(subject) if subject else SPEAKER
        is_bare_kin = text.startswith(subject) and kin_of(about) and not has_cue("my", text)  # "Dad is 80"
        told = retelling.in_third_person(about + text[len(subject) :] if is_bare_kin else text)
        # It must show whose it is. Only what the owner says of a subject of its own needs no speaker.
        is_owner = self.message.name in (None, self.owner_name)
        is_whole = (is_owner or SPEAKER in (told or "")) if subject else has_cue("tells_of_me", text)
        if not told or not is_whole or self.clause.kind == "style":
            told = language.phrase("says", SPEAKER, text if subject == topic != "" else self._text)
        if not set(terms(topic)) <= set(terms(text)):
            told = language.phrase("about", told, retelling.in_third_person(topic) or topic)
        return Wording(told, about, also, leans=bool(topic))

    @property
    def _opens_bare(self) -> bool:
        """Whether the reader's opening fits: it is in the clause's language, and the clause is as the reader saw it."""
        is_chinese = not written_in(self.said).phrase("space")
        is_as_seen = self.span[0] >= self.clause.span[0] and not has_cue("opens_with_me", self.said)
        return is_as_seen and is_chinese == (self.clause.opening == "+我")

    @cached_property
    def _subject(self) -> str:
        words = _words(self.message.content, self.clause.subject) if self.clause.subject else ""
        retelling = written_in(self.said).retelling
        is_real = retelling.is_pronoun(words) or (_names_something(words) and not retelling.is_own(self.said))
        return words if is_real else ""

    @property
    def _leans_on_pronoun(self) -> bool:
        return written_in(self.said).retelling.is_pronoun(self._subject)

    @cached_property
    def _sentence(self) -> Span:
        return sentence_around(self.message.content, self.span)

    @cached_property
    def _is_in_prose(self) -> bool:
        """Whether it is in a long sentence. Chinese runs whole clauses together, so there length tells nothing."""
        start, stop = self._sentence
        return not CJK_RUN.search(self.said) and estimate_tokens(self.message.content[start:stop]) > _LONG_SENTENCE

    @property
    def _is_cut_loose(self) -> bool:
        """Like "with 70 guests" or "which Ana confirmed", it starts inside a long sentence and with no subject."""
        is_inside = self._sentence[0] < self.span[0]
        has_subject = self._subject and self.said.startswith(self._subject) and self.clause.edges[0] > 0.5
        is_whole = has_subject or self.clause.opening or has_cue("opens_with_me", self.said)
        return self._is_in_prose and is_inside and not is_whole and self.clause.kind != "style"

    @property
    def _leans(self) -> bool:
        is_vague = has_cue("points_back", self.said) and len(terms(self.said)) <= _FEW_TERMS
        lacks_topic = self.clause.flags["about"] > (0.03 if is_vague else 0.1 if self._is_in_prose else 0.4)
        return self._leans_on_pronoun or self.clause.opening == "+about" or lacks_topic

    @cached_property
    def _topic(self) -> tuple[str, tuple[str, ...]] | None:
        """The words that the clause leaves out, as its speaker would put them, and the other message that has them."""
        topic, message = self.clause.topic, self.message
        if not topic or topic.confidence < _SURE_TOPIC:
            return None
        source = [message, *self.previous][topic.back]
        words = _words(source.content, topic.span)
        language = language_of(words)
        is_phrase = _names_something(words) and words == clipped(words, _LONGEST_TOPIC) and not sentences(words)[1:]
        if not is_phrase or has_cue("speakers", words) or language.retelling.is_pronoun(words) or is_pleasantry(words):
            return None
        if (source.role, source.name) != (message.role, message.name):
            other = source.name or (self.owner_name if source.role == "user" else None)
            words = language.retelling.as_heard(words, other or language.phrase(source.role))
        return words, (source.id,) * (source is not message)

    @cached_property
    def _question(self) -> str:
        """What the other side last asked."""
        asking = next(iter(self.previous), self.message)
        if (asking.role, asking.name) == (self.message.role, self.message.name):
            return ""
        closing = sentences(asking.content[-_CLOSING:])[len(asking.content) > _CLOSING :]  # The first may be cut.
        question = next(filter(is_question, reversed(closing)), "")
        return clipped(" ".join(question.replace(SPEAKER, " ").split()), _LONGEST_QUESTION)

    @cached_property
    def _dates(self) -> list[DateMention]:
        """The reader knows a plan from an event better than the tense tells, unless that puts a date far off."""
        kind = self.clause.kind
        if kind in TIMELESS:
            return []
        is_sure = self.clause.kinds[kind] > 0.7
        found = self._find_dates(past=is_sure and kind == "event", future=is_sure and kind in ("plan", "promise"))
        distance = max((abs((one.start - self.message.at.date()).days) for one in found), default=0)
        if distance > _DOUBTFUL_DAYS and ((by_tense := self._find_dates()) or distance > _UNLIKELY_DAYS):
            return by_tense
        return found

    def _find_dates(self, *, past: bool = False, future: bool = False) -> list[DateMention]:
        """With their places in the message."""
        start, stop = self.span
        offset = max(0, start - _AROUND)
        around = self.message.content[offset : stop + _AROUND]
        found = find_dates(around, self.message.at.date(), past=past, future=future)
        moved = (replace(one, begin=one.begin + offset, stop=one.stop + offset) for one in found)
        return [one for one in moved if start <= one.begin and one.stop <= stop]

    @cached_property
    def _text(self) -> str:
        """What was said. One date is noted at the end of the fact, and each of several where it stands."""
        content, pieces, done = self.message.content, [], self.span[0]
        for one in (one for one in self._dates if one.relative and self._dates[1:]):
            pieces.append(
                written_in(self.said).phrase("dated", content[done : one.stop], format_span(one.start, one.end))
            )
            done = one.stop
        text = "".join([*pieces, content[done : self.span[1]]])
        return clipped(_words(text, (0, len(text))), _LONGEST)


def _names_something(words: str) -> bool:
    """A lone character is as a rule a piece of a longer word, unless it is a relative."""
    return bool(terms(words) and (words[1:] or language_of(words).kin(words)))


def _continued(text: str) -> str:
    """Without the capital that only opened a sentence."""
    return text[0].lower() + text[1:] if text[1:2].islower() else text


def _words(content: str, span: Span) -> str:
    start, stop = snapped(content, span)
    return " ".join(content[start:stop].replace(SPEAKER, " ").replace("’", "'").split())
