"""Reading a model's JSON, and the schema that it is asked for."""

import json
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from latewood.errors import InputError, ModelError
from latewood.models.replies import flat_schema, read_json


@pytest.mark.parametrize(
    "text",
    [
        '{"a": ["x}"]}',
        'Here\'s {the} "JSON:\n```json\n{"a": ["x}"]}\n```\nI\'d send {} otherwise.',
        '<think>Maybe {"a": [</think>{"a": ["x}"]}',
        'Maybe {"a": 1}, or {"a\n</think>\n{"a": ["x}"]}',
        '{"a": ["x}",],}',
        "{a: ['x}']}",
    ],
)
def test_the_final_object_is_found_and_mended(text):
    assert read_json(text) == {"a": ["x}"]}


@pytest.mark.parametrize("text", ["", "I cannot.", '<think>{"a": 1}', '{"a": 1}</think>', '[{"a": 1}, {"a": 2}]'])
def test_a_reply_without_an_object_is_an_error(text):
    with pytest.raises(ModelError):
        read_json(text)


@pytest.mark.parametrize("write", [json.dumps, repr])
def test_no_cut_off_reply_is_repaired(write):
    whole = write({"facts": [{"text": 'a "}" b'}, {"text": "c}}"}], "n": 10})
    for end in range(len(whole)):
        with pytest.raises(ModelError):
            read_json(whole[:end])


@pytest.mark.parametrize("wrap", ["%s", "```json\n%s\n```", "<think>Hm.</think>%s"])
def test_tags_quoted_in_the_answer_are_kept(wrap):
    answer = {"a": "Odile asked about </think> and <think>"}
    assert read_json(wrap % json.dumps(answer)) == answer


@pytest.mark.parametrize("unit", ["{", '{"a":', "<think>", "[ ", "{ a ", '{"\\'])
def test_a_model_stuck_in_a_loop_is_an_error(unit):
    with pytest.raises(ModelError):
        read_json(unit * 100_000)


class Fact(BaseModel):
    title: str = Field(max_length=9, description="Short.")
    kind: Literal["fact"] = "fact"
    default: int | None = Field(None, ge=1)


class Facts(BaseModel):
    facts: list[Fact] = Field(default=[], max_length=3)


class Tree(BaseModel):
    children: list["Tree"]


def test_a_schema_is_flat_strict_and_in_order():
    fields = {
        "title": {"type": "string", "description": "Short."},
        "kind": {"type": "string", "enum": ["fact"]},
        "default": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
    }
    strict = {"type": "object", "additionalProperties": False}
    fact = strict | {"properties": fields, "required": list(fields)}
    schema = flat_schema(Facts)
    assert schema == strict | {"properties": {"facts": {"type": "array", "items": fact}}, "required": ["facts"]}
    assert list(schema["properties"]["facts"]["items"]["properties"]) == list(fields)


def test_a_recursive_model_has_no_flat_schema():
    with pytest.raises(InputError):
        flat_schema(Tree)
