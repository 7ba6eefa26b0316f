"""The shape of each reply. It is sent as a schema, and checked here whether or not the server applied it."""

from pydantic import BaseModel, ConfigDict, Field

from latewood.knowledge.profiles import SECTIONS
from latewood.language.feelings import FEELINGS
from latewood.language.relations import NAMEABLE


class _Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class NewFact(_Shape):
    message: int
    text: str
    subject: str
    relation: str = Field(json_schema_extra={"enum": [*NAMEABLE]})
    value: str
    date: str | None = None
    until: int | None = None


class Outdated(_Shape):
    fact: int
    message: int


class Rating(_Shape):
    message: int
    importance: float
    mood: str | None = Field(None, json_schema_extra={"enum": ["none", *FEELINGS]})


class ExtractionReply(_Shape):
    facts: list[NewFact]
    outdated: list[Outdated] = []
    ratings: list[Rating] = []


class CitedSentence(_Shape):
    cites: list[int]
    text: str


class SummaryReply(_Shape):
    sentences: list[CitedSentence]


class ProfileSentence(_Shape):
    section: str = Field(json_schema_extra={"enum": [*SECTIONS]})
    cites: list[int]
    text: str


class ProfileReply(_Shape):
    sentences: list[ProfileSentence]
