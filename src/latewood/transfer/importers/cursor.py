"""Steps through JSON text of any length, leaving whole values to the standard library's C parser.

Event parsers stop for good at the first fault, and at half an emoji. This one can pass over a broken value.
"""

import json
import re
from collections.abc import Iterator

from latewood.errors import InputError
from latewood.transfer.importers.found import MAX_CONVERSATION_CHARACTERS, TOO_LARGE

DECODER = json.JSONDecoder(strict=False)
TOO_DEEP = "it is nested far deeper than any chat history."
CUT_OFF = "the file is cut off here. Download or export it again."
_SIGNIFICANT = re.compile(r"[^\s\ufeff\x1a\x00]")
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+(?:"|\\?\Z)|[\[\]{},]', re.DOTALL)
_ASIDE = re.compile(r"(?:```|//|#)[^\n]*")
_LONGEST_LITERAL = 16
_MAX_FAULTS = 500


class Broken(InputError):
    """The value at the cursor cannot be parsed. What follows it may be sound."""


class Lost(InputError):
    """Nothing more can be read from the file."""


class Cursor:
    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._text = ""
        self._at = 0
        self._faults = 0

    def _read_more(self) -> bool:
        """Double what is held, so that parsing a long value again and again stays linear."""
        parts = [self._text[self._at :]]
        wanted = min(len(parts[0]), MAX_CONVERSATION_CHARACTERS - len(parts[0]))
        for chunk in self._chunks:
            parts.append(chunk)
            if (wanted := wanted - len(chunk)) < 0:
                break
        if len(parts) > 1:
            self._text, self._at = "".join(parts), 0
        return len(parts) > 1

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while not (match := _SIGNIFICANT.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = match.start()
        return match[0]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def skip_asides(self) -> None:
        """Pass over the comment lines and Markdown fences around pasted JSON."""
        while self.peek() and (aside := _ASIDE.match(self._text, self._at)):
            self._at = aside.end()

    def value(self, limit: int | None = None) -> object:
        """Parse the next value. On failure the cursor stays before it."""
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
                # A number may go on in the next chunk.
                near_end = isinstance(value, int | float) and len(self._text) - end < _LONGEST_LITERAL
                if not (near_end and self._read_more()):
                    self._at = end
                    return value
            except RecursionError:
                raise Lost(TOO_DEEP) from None
            except json.JSONDecodeError as error:
                fault = f"it is not valid JSON ({error.msg.removesuffix(' at')})."
                if error.pos < len(self._text) - _LONGEST_LITERAL and not error.msg.startswith("Unterminated"):
                    self._count_fault()
                    raise Broken(fault) from None
                if len(self._text) - self._at > (limit or MAX_CONVERSATION_CHARACTERS):
                    raise Broken(TOO_LARGE) from None
                if not self._read_more():
                    raise Broken(fault) from None
            except ValueError:
                self._count_fault()
                raise Broken("it holds a number with thousands of digits.") from None

    def _count_fault(self) -> None:
        # Each fault costs a pass over the text that is held.
        self._faults += 1 + (len(self._text) >> 22)
        if self._faults > _MAX_FAULTS:
            raise Lost("the file has too many faults in its JSON. Export it again.")

    def skip(self) -> None:
        """Pass over a broken value by its brackets."""
        depth = 0
        while True:
            match = _TOKEN.search(self._text, self._at)
            if match is None or (match[0][0] == '"' and match.end() == len(self._text)):
                self._at = match.start() if match else len(self._text)
                if len(self._text) - self._at > MAX_CONVERSATION_CHARACTERS:
                    raise Lost(f"{TOO_LARGE} Nothing after it was read.")
                if not self._read_more():
                    raise Lost(CUT_OFF)
                continue
            if depth == 0 and match[0] in ",]}":
                self._at = match.start()
                return
            self._at = match.end()
            depth += (match[0] in "[{") - (match[0] in "]}")
            if depth > 1000:
                raise Lost(TOO_DEEP)

    def members(self, close: str) -> Iterator[int]:
        """Stop before each member of the list or object that was just opened, counting from 1."""
        number = 0
        while not self.take(close):
            if not self.peek():
                raise Lost(CUT_OFF)
            yield (number := number + 1)
            if not self.take(",") and self.peek() not in (close, ""):
                raise Lost("it is not valid JSON from here on: a comma or a bracket is missing.")

    def key(self) -> str:
        try:
            key = self.value()
        except Broken:
            key = None
        if not isinstance(key, str) or not self.take(":"):
            raise Lost("it is cut off or not valid JSON from here on: a key in double quotes was expected.")
        return key
