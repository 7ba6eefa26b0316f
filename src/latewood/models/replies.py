"""The shape that a model is asked to reply in, and the answer among whatever it wraps around it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from latewood.errors import InputError, ModelError

if TYPE_CHECKING:
    from pydantic import BaseModel

_OPEN, _CLOSE = "<think>", "</think>"
# A brace in prose, as in "{name}", opens no object.
_OBJECT_START = re.compile(r"""(\[\s*+)?\{(?=\s*+(?:["'“}/]|\w++\s*+:|\w*+\Z))""")
# Braces, and the strings that hide them. A string that never closes takes the rest of the text.
_TOKEN = re.compile(r"""[{}]|"(?:[^"\\]|\\.)*+"?|(?<=[{\[:,\s])'(?:[^'\\]|\\.|'(?=\w))*+'?""", re.DOTALL)
_LONGEST_REPAIR = 16_000  # Repair takes worse than linear time.
_KEYWORDS = ("type", "description", "enum")


class ReasoningFilter:
    """Drops <think> blocks from text that arrives in pieces, wherever the pieces divide."""

    def __init__(self) -> None:
        self._held = ""
        self._thinking = False
        self._started = False

    def feed(self, piece: str) -> str:
        text, shown, at = self._held + piece, [], 0
        while True:
            tag = _CLOSE if self._thinking else _OPEN
            found = text.find(tag, at)
            if found < 0:
                break
            if not self._thinking:
                shown.append(text[at:found])
            at, self._thinking = found + len(tag), not self._thinking
        end = len(text) - max(size for size in range(len(tag)) if text.endswith(tag[:size], at))
        if not self._thinking:
            shown.append(text[at:end])
        self._held = text[end:]
        visible = "".join(shown) if self._started else "".join(shown).lstrip()
        self._started |= bool(visible)
        return visible

    def flush(self) -> str:
        """What looked like the start of a tag when the text ended."""
        return "" if self._thinking else self._held


def without_reasoning(text: str) -> str:
    """Some chat templates put the opening tag in the prompt, so a closing tag alone ends reasoning too."""
    head, closed, rest = text.partition(_CLOSE)
    if closed and (_OPEN not in head or head.lstrip().startswith(_OPEN)) and not _is_json(text):
        text = rest
    if _is_json(text):  # Any tags in it are quoted from a conversation about them.
        return text.strip()
    visible = ReasoningFilter()
    return (visible.feed(text) + visible.flush()).strip()


def read_json(text: str) -> dict[str, Any]:
    """The last object in a reply. Small slips are mended, but a reply that stops short is never completed."""
    objects = list(_objects(without_reasoning(text)))
    if not objects:
        raise ModelError("The model's reply holds no JSON object. If this persists, use a stronger model.")
    source = next((found for found in reversed(objects) if found[1:-1].strip()), "{}")
    with suppress(ValueError, RecursionError):
        return dict(json.loads(source, strict=False))
    if len(source) <= _LONGEST_REPAIR:
        import json_repair

        with suppress(ValueError, RecursionError):
            mended = json_repair.loads(source, skip_json_loads=True)
            if isinstance(mended, dict) and mended:
                return mended
    raise ModelError("The model's reply is not valid JSON. If this persists, use a stronger model.")


def flat_schema(model: "type[BaseModel]") -> dict[str, Any]:
    """The model's schema in the small dialect that every server enforces. Bounds are left to validation."""
    root = model.model_json_schema()

    def flatten(node: dict[str, Any], within: tuple[str, ...]) -> dict[str, Any]:
        if "$ref" in node:
            name = node["$ref"].rpartition("/")[2]
            if name in within:
                raise InputError(f"{name} contains itself, so it has no flat schema.")
            beside = {key: value for key, value in node.items() if key != "$ref"}
            return flatten(root["$defs"][name] | beside, (*within, name))
        flat = {key: node[key] for key in _KEYWORDS if key in node}
        if "const" in node:
            flat["enum"] = [node["const"]]
        if options := node.get("anyOf") or node.get("oneOf"):
            flat["anyOf"] = [flatten(option, within) for option in options]
        if "items" in node:
            flat["items"] = flatten(node["items"], within)
        if "prefixItems" in node or (node.get("type") == "object" and "properties" not in node):
            raise InputError(f"{model.__name__} has a dict or a fixed tuple. Use a model with named fields.")
        if "properties" in node:
            fields = {name: flatten(field, within) for name, field in node["properties"].items()}
            flat |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        return flat

    return flatten(root, ())


def _is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(text.strip().strip("`").removeprefix("json")), dict)
    return False


def _objects(text: str) -> Iterator[str]:
    at = 0
    while start := _OBJECT_START.search(text, at):
        if start[1]:  # Taking one member would lose the others unnoticed.
            raise ModelError("The model's reply is a JSON list, not an object. If this persists, use a stronger model.")
        depth = 0
        for token in _TOKEN.finditer(text, start.start()):
            depth += (token[0] == "{") - (token[0] == "}")
            if depth == 0:
                at = token.end()
                break
        else:
            raise ModelError("The model's reply was cut off before its JSON ended. Allow it more tokens.")
        yield text[start.start() : at]
