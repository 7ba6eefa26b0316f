"""What the REST routes take and give. They check types and names; `Memory` checks the values.

Generated clients carry these names, so a body is named after its route's function: `add` takes an `AddRequest`.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag

from latewood.records import DateOrder, ExportFormat, Level, Message, Recollection, Usage, User
from latewood.settings import MAX_ID_CHARACTERS, MAX_KEEP_DAYS

Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_CHARACTERS)]
Time = Annotated[
    str, Field(description="ISO 8601. Without an offset, in the user's zone.", examples=["2024-03-12T09:30:00+01:00"])
]
Ids = Annotated[list[Id], Field(fail_fast=True)]
Replaces = Annotated[Ids, Field(description="The ids of facts, or of messages, that this makes outdated.")]
Importance = Annotated[float, Field(ge=0, le=1, description="1 pins.")]
Topic = Annotated[Id, Field(description="A topic, found by meaning and by words.", examples=["my divorce"])]
KeepDays = Annotated[int, Field(ge=0, le=MAX_KEEP_DAYS, description="Erase messages this old. 0 keeps them for ever.")]
Limit = Annotated[int, Field(ge=1, le=1000)]
Budget = Annotated[int, Field(ge=1, le=10_000_000, description="The most tokens to recall.")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Parameters(BaseModel):
    """A query string, whose values are all text and so cannot be read strictly."""

    model_config = ConfigDict(extra="forbid")


class UserBody(Body):
    user: Id | None = None


class UserQuery(Parameters):
    user: Id | None = None


class ChatMessage(Body):
    """An OpenAI-style message. Only the text of user and assistant turns is kept."""

    role: Literal["user", "assistant", "system", "developer", "tool", "function"] = "user"
    content: str | list[dict[str, Any]] | None = None
    name: str | None = None
    id: Id | None = None
    session: Id | None = None
    at: Time | None = None
    metadata: dict[str, Any] | None = None
    importance: Importance | None = None
    replaces: Replaces | None = None
    expires: Time | None = None
    # The rest of OpenAI's fields, so that a chat can be sent as it is.
    annotations: Any = None
    audio: Any = None
    function_call: Any = None
    refusal: Any = None
    tool_call_id: Any = None
    tool_calls: Any = None


def _form(value: object) -> str:
    return "text" if isinstance(value, str) else "list" if isinstance(value, list) else "turn"


# Choosing the form first makes an error name the real fault, and not each form that the value is not.
_Text = Annotated[str, Tag("text")]
_Turn = Annotated[ChatMessage, Tag("turn")]
_One = Annotated[_Text | _Turn, Discriminator(lambda value: "text" if isinstance(value, str) else "turn")]
Turns = Annotated[_Text | _Turn | Annotated[list[_One], Field(fail_fast=True), Tag("list")], Discriminator(_form)]


class AddRequest(UserBody):
    messages: Turns
    session: Id | None = None
    at: Time | None = None
    metadata: dict[str, Any] | None = None
    importance: Importance | None = None
    replaces: Replaces | None = None
    expires: Time | None = None


class RecallRequest(UserBody):
    query: Turns
    budget: Budget = 512
    at: Time | None = None
    since: Time | None = None
    until: Time | None = None
    where: dict[str, Any] | None = None
    reinforce: bool = False
    preset: str | None = None
    min_relevance: Annotated[float, Field(ge=0, le=1)] | None = None


class ConsolidateRequest(UserBody):
    at: Time | None = None
    retry: bool = False
    rebuild: bool = False


class ReindexRequest(UserBody):
    pass


class CheckRequest(UserBody):
    repair: bool = False


class ForgetRequest(UserBody):
    ids: Ids | None = None
    facts: Ids | None = None
    session: Id | None = None
    where: dict[str, Any] | None = None
    about: Topic | None = None
    everything: bool = False
    dry_run: bool = False
    scrub: bool = Field(True, description="If false, the bytes stay in a SQLite file until a later `forget` scrubs.")


class MuteRequest(UserBody):
    about: Topic | None = None
    ids: Ids | None = None
    facts: Ids | None = None
    muted: bool = Field(True, description="False lifts the mute.")


class PinRequest(UserBody):
    ids: Ids | None = None
    facts: Ids | None = None
    pinned: bool = True


class RetractRequest(UserBody):
    facts: Ids


class MarkFollowedUpRequest(UserBody):
    facts: Ids


class AddFeedbackRequest(UserBody):
    question: str
    right: bool
    answer: Annotated[str, Field(description="The right answer, whatever was replied.")] | None = None
    sources: Ids = []
    at: Time | None = None


class SetUserRequest(UserBody):
    name: Id | None = None
    timezone: Annotated[str, Field(examples=["Europe/Lisbon"])] | None = None
    keep_days: KeepDays | None = None


class ReplyRequest(UserBody):
    text: str
    session: Id | None = None
    at: Time | None = None
    budget: Budget = 400


class SubjectQuery(UserQuery):
    subject: Id | None = None
    at: Time | None = None


class ProfileQuery(SubjectQuery):
    mood_days: Limit | None = Field(None, description="Only the last so many days that have a mood.")


class FactsQuery(SubjectQuery):
    true_at: Time | None = None
    history: bool = False
    ids: list[Id] | None = None
    containing: Id | None = Field(None, description="Words that the text must hold, in any case.")
    newest_first: bool = Field(False, description="By when each was last stated.")
    offset: Annotated[int, Field(ge=0)] = 0
    limit: Limit | None = None


class ActivityQuery(UserQuery):
    level: Level = "day"
    since: Time | None = None
    until: Time | None = None


class TimelineQuery(ActivityQuery):
    at: Time | None = None


class MessagesQuery(UserQuery):
    ids: list[Id] | None = None
    session: Id | None = None
    since: Time | None = None
    until: Time | None = None
    beyond: Id | None = Field(None, description="Start just past the message with this id.")
    cursor: str | None = Field(None, description="The `next` of the page before.")
    limit: Limit = 100
    newest_first: bool = False


class UsersQuery(UserQuery):
    cursor: Id | None = Field(None, description="The `next` of the page before.")
    limit: Limit = 100


class ImportQuery(UserQuery):
    me: Id | None = Field(None, description="The user's name in a chat between people.")
    date_order: DateOrder | None = None
    at: Time | None = None
    dry_run: bool = False


class ExportQuery(UserQuery):
    format: ExportFormat = "jsonl"


class MessagePage(BaseModel):
    """`next` is the cursor of the next page, or null after the last."""

    items: list[Message]
    next: str | None


class UserPage(BaseModel):
    """`next` is the cursor of the next page, or null after the last."""

    items: list[User]
    next: str | None


class RetractResponse(BaseModel):
    """The ids that named a fact."""

    facts: tuple[str, ...]


class PinResponse(BaseModel):
    """The ids of the messages that were found."""

    messages: tuple[str, ...]


class MuteResponse(BaseModel):
    """The ids of the messages that were muted, or brought back."""

    messages: tuple[str, ...]


class Caller(BaseModel):
    """`user` is null for a caller who reaches all users, and `key` (the key's id) on an open server."""

    user: str | None
    key: str | None


class Status(BaseModel):
    """What the store holds and has left to do. `store` is null for a user's key."""

    store: str | None
    embedder: str | None
    llm: str | None
    users: int
    messages: int
    embedded: int
    pending_jobs: int
    failed_jobs: int
    usage: Usage
    problems: tuple[str, ...]
    stale: int


class RecollectionEvent(BaseModel):
    question: Message
    recollection: Recollection


class PieceEvent(BaseModel):
    text: str


class DoneEvent(BaseModel):
    """`message` is the stored reply, or null if the question was erased meanwhile."""

    text: str
    message: Message | None


class ReplyResponse(DoneEvent, RecollectionEvent):
    """The user's stored turn, what it recalled, and the reply."""


class Health(BaseModel):
    status: Literal["ok"] = "ok"
