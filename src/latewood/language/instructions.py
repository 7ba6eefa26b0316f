"""The wording of standing instructions: whose words they are, what they are about, and what withdraws one."""

import re

from latewood.language.packs import CJK_RUN, has_cue, language_of
from latewood.language.sentences import Span, is_question, sentence_spans
from latewood.language.terms import holds_value, listed_terms, terms, tokens

_LONGEST = 400  # characters
_STRAIGHT_QUOTE = re.compile(r'(?<!\d)"')  # After a figure it means inches.
_REPORTS = re.compile(
    r'["“「『](?:[^"”」』]{30,}|[^"”」』\x00-\x7f]{7,})'
)  # A long quotation within it is what was said, and by another.
_QUOTES = (("“", "”"), ("「", "」"), ("『", "』"))


def own_words(text: str, span: Span | None, value: str) -> Span | None:
    """Where the instruction stands, unless it may be pasted or quoted. A model's claim has no span, only a value."""
    holding = (one for one in sentence_spans(text) if holds_value(text[slice(*one)], value))
    span = span or next(holding, None)
    if not span or span[1] - span[0] > _LONGEST:
        return None
    return span if _is_own(text, span[0]) and not _REPORTS.search(text, *span) else None


def _is_own(text: str, start: int) -> bool:
    before = text[:start]
    line = before.rpartition("\n")[2]
    is_quoted = len(_STRAIGHT_QUOTE.findall(before)) % 2 or any(before.count(a) > before.count(b) for a, b in _QUOTES)
    is_fenced = (before.count("```") + before.count("~~~")) % 2
    headings = [one for one in before.splitlines() if one.rstrip().endswith((":", "：")) and one != line]
    is_anothers = has_cue("pasted", before) or any(map(_heads_other_words, headings))
    return not (is_quoted or is_fenced or line.lstrip().startswith(">") or is_anothers)


def topic_of(instruction: str) -> set[str]:
    """Its terms, less those that any instruction may hold. Without spaces, single characters stand for words."""
    usual = listed_terms(language_of(instruction), "of_instructions")
    return {term for term in terms(instruction) if len(term) == 1 or not CJK_RUN.match(term)} - usual


def withdraws(text: str, instruction: str) -> bool:
    """Whether a sentence of the speaker's own lifts the instruction, and says no more: "Emojis are fine now"."""
    return any(_lifts(text[a:b].strip(), instruction) and _is_own(text, a) for a, b in sentence_spans(text))


def reminds(sentence: str) -> bool:
    """As "Don't forget the rule" does, for all its words of revoking."""
    return _has_word("revoking", sentence) and has_cue("forbids", sentence)


def _lifts(sentence: str, instruction: str) -> bool:
    if is_question(sentence) or topic_of(sentence) != topic_of(instruction) or reminds(sentence):
        return False
    is_opposite = has_cue("forbids", sentence)
    if has_cue("forbids", instruction):
        is_opposite = not is_opposite and _has_word("permitting", sentence)
    return _has_word("revoking", sentence) or (is_opposite and _has_word("lastingly", sentence))


def _has_word(name: str, sentence: str) -> bool:
    words = language_of(sentence).words(name)
    return any(word in sentence if CJK_RUN.match(word) else word in tokens(sentence) for word in words)


def _heads_other_words(heading: str) -> bool:
    """As "The style guide:" and "My sister's prompt:" do, and neither "Some rules:" nor "How I like it:"."""
    return bool(topic_of(heading)) and not has_cue("second_person", heading)
