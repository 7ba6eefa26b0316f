"""The wording of standing instructions: whose words they are, what they are about, and what withdraws one."""

from latewood.language.layout import listings
from latewood.language.packs import CJK_RUN, has_cue, language_of
from latewood.language.sentences import Span, is_question, overlap, sentence_spans, sentences
from latewood.language.terms import holds_value, listed_terms, terms, tokens

_LONGEST = 400  # characters


def own_words(text: str, span: Span | None, value: str) -> Span | None:
    """Where the instruction stands, unless it may be pasted or quoted. A model's claim has no span, only a value."""
    holding = (one for one in sentence_spans(text) if holds_value(text[slice(*one)], value))
    if not (span := span or next(holding, None)) or span[1] - span[0] > _LONGEST:
        return None
    before = text[: span[0]]
    line = before.rpartition("\n")[2]
    is_quoted = before.count('"') % 2 or before.count("“") > before.count("”") or line.lstrip().startswith(">")
    headings = [one for one in before.splitlines() if one.rstrip().endswith((":", "：")) and one != line]
    if is_quoted or has_cue("pasted", before) or any(map(_heads_other_words, headings)):
        return None
    return None if any(overlap(span, listing) for listing in listings(text)) else span


def topic_of(instruction: str) -> set[str]:
    """Its terms, less those that any instruction may hold. Without spaces, single characters stand for words."""
    usual = listed_terms(language_of(instruction), "of_instructions")
    return {term for term in terms(instruction) if len(term) == 1 or not CJK_RUN.match(term)} - usual


def withdraws(text: str, instruction: str) -> bool:
    """Whether a sentence of the text lifts the instruction, and says no more: "Emojis are fine now"."""
    return any(
        not is_question(sentence)
        and topic_of(sentence) == topic_of(instruction)
        and (
            _has_word("revoking", sentence)
            or (_has_word("lastingly", sentence) and has_cue("forbids", sentence) != has_cue("forbids", instruction))
        )
        for sentence in sentences(text)
    )


def _has_word(name: str, sentence: str) -> bool:
    words = language_of(sentence).words(name)
    return any(word in sentence if CJK_RUN.match(word) else word in tokens(sentence) for word in words)


def _heads_other_words(heading: str) -> bool:
    """As "The style guide:" does, and neither "Some rules:" nor "How I like it:"."""
    return (
        bool(topic_of(heading)) and not has_cue("any_first_person", heading) and not has_cue("second_person", heading)
    )
