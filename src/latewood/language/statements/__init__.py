"""Rules that read plain statements of fact, in English and Chinese."""

import re
from datetime import date

from latewood.language.relations import SPEAKER, Statement
from latewood.language.sentences import sentences
from latewood.language.statements import cancellations, chinese, chinese_words, english, english_words
from latewood.language.statements.asking import asked_kin, asked_relations, bears_on, constraints_for
from latewood.language.statements.rules import Reading, compiled

__all__ = ["asked_kin", "asked_relations", "bears_on", "constraints_for", "kin_of", "read_statements"]

# People talk about themselves in short sentences near the start. What lies beyond these is pasted.
_LONGEST_MESSAGE = 8000
_LONGEST_SENTENCE = 500
_NOT_SAID = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*|^(?: {4}|\t)[^\n]*|`[^`\n]*`", re.DOTALL | re.MULTILINE)
_QUOTATION = re.compile(r"""["“「]([^"“”「」]*)["”」]|(?<!\w)['‘]((?:I|[Mm]y)\b[^\n]{0,200}?)'(?!\w)""")
_SOMEONE = re.compile(r"(?i)\b(?:i|my|we)\b|[我.!?。！？]")
_HAN = re.compile("[\u3400-\u9fff]")


def read_statements(text: str, today: date) -> list[Statement]:
    """What one message of the user's says about them and the people in their life."""
    reading = Reading(today)
    for sentence in sentences(_own_words(text)):
        if len(sentence) <= _LONGEST_SENTENCE:
            language = chinese if _HAN.search(sentence) else english
            spaced = " ".join(sentence.split())
            language.read(spaced, reading)
            reading.add(cancellations.read(spaced, today))
    return list({(found.subject, found.relation, found.value, found.ends): found for found in reading.found}.values())


def kin_of(subject: str) -> str | None:
    """The relation to the speaker of a subject that has no name: "mother" for the speaker's "mum"."""
    if subject.startswith(SPEAKER + "'s "):
        return english.kin_named(subject[len(SPEAKER) + 3 :])
    return chinese_words.KIN.get(subject[len(SPEAKER) + 1 :]) if subject.startswith(SPEAKER + "的") else None


def _own_words(text: str) -> str:
    """The message without code, quotations, and whatever follows a sign of role-play or pasted text."""
    text = _NOT_SAID.sub("\n", text[:_LONGEST_MESSAGE].replace(SPEAKER, " ").replace("’", "'"))
    text = _QUOTATION.sub(_title, text)
    if compiled(english_words.RETRACTED).search(text):
        return ""
    if not text.isascii():
        text = compiled(chinese_words.BORROWED).split(text, 1)[0]
    return compiled(english_words.BORROWED).split(text, 1)[0]


def _title(quotation: re.Match[str]) -> str:
    """Quotation marks around a title or a name are dropped. Speech becomes a word that no rule accepts."""
    inside = quotation[1] or quotation[2] or ""
    return "that" if _SOMEONE.search(inside) or len(inside) > 50 else inside
