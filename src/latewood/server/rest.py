"""`Memory`'s methods as routes. A field has the name of its argument, and the caller settles the user."""

from dataclasses import asdict, replace
from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel

from latewood.records import (
    Checkup,
    Consolidation,
    Erasure,
    Estimate,
    Fact,
    Feedback,
    Message,
    Mute,
    Period,
    Profile,
    Recollection,
    Summary,
    User,
)
from latewood.server import shapes
from latewood.server.routing import TheCaller, TheMemory, api_router

router = api_router()


def arguments(given: BaseModel) -> dict[str, Any]:
    return given.model_dump(exclude={"user"})


@router.get("/caller")
async def caller(caller: TheCaller, _query: Annotated[shapes.Parameters, Query()]) -> shapes.Caller:
    """Whose memory the key reaches."""
    return shapes.Caller(user=caller.user, key=caller.key)


@router.post("/messages")
def add(memory: TheMemory, caller: TheCaller, body: shapes.AddRequest) -> list[Message]:
    """Store a string, an OpenAI-style message or a list of them: all, or on an error none."""
    return memory.add(user=caller.resolve(body.user), **arguments(body))


@router.get("/messages")
def messages(
    memory: TheMemory, caller: TheCaller, query: Annotated[shapes.MessagesQuery, Query()]
) -> shapes.MessagePage:
    """A page of messages in time order, from `since` up to but not including `until`."""
    items, cursor = memory.page_messages(user=caller.resolve(query.user), **arguments(query))
    return shapes.MessagePage(items=items, next=cursor)


@router.post("/recall")
def recall(memory: TheMemory, caller: TheCaller, body: shapes.RecallRequest) -> Recollection:
    """What answers a question or a live chat, in at most `budget` tokens, as the memory stood at `at`."""
    return memory.recall(user=caller.resolve(body.user), **arguments(body))


@router.get("/facts")
def facts(memory: TheMemory, caller: TheCaller, query: Annotated[shapes.FactsQuery, Query()]) -> list[Fact]:
    """The current facts, those that held at `true_at`, or with `history` all."""
    return memory.facts(user=caller.resolve(query.user), **arguments(query))


@router.get("/profile")
def profile(memory: TheMemory, caller: TheCaller, query: Annotated[shapes.ProfileQuery, Query()]) -> Profile:
    """The profile of the user, or of someone they mention."""
    return memory.profile(user=caller.resolve(query.user), **arguments(query))


@router.get("/timeline")
def timeline(memory: TheMemory, caller: TheCaller, query: Annotated[shapes.TimelineQuery, Query()]) -> list[Summary]:
    """The closed sessions, days, weeks or months that overlap the span."""
    return memory.timeline(user=caller.resolve(query.user), **arguments(query))


@router.get("/activity")
def activity(memory: TheMemory, caller: TheCaller, query: Annotated[shapes.ActivityQuery, Query()]) -> list[Period]:
    """How many messages each session, day, week or month that overlaps the span has, closed or not."""
    return memory.activity(user=caller.resolve(query.user), **arguments(query))


@router.post("/forget")
def forget(memory: TheMemory, caller: TheCaller, body: shapes.ForgetRequest) -> Erasure:
    """Erase messages and all that was derived from them. `dry_run` only says what would go."""
    return memory.forget(user=caller.resolve(body.user), **arguments(body))


@router.post("/mute")
def mute(memory: TheMemory, caller: TheCaller, body: shapes.MuteRequest) -> shapes.MuteResponse:
    """Keep messages, and never bring them up. A topic covers what is said on it later too."""
    return shapes.MuteResponse(messages=memory.mute(user=caller.resolve(body.user), **arguments(body)))


@router.get("/mutes")
def mutes(memory: TheMemory, caller: TheCaller, query: Annotated[shapes.UserQuery, Query()]) -> list[Mute]:
    """The muted topics, and last the messages that were muted one by one."""
    return memory.mutes(user=caller.resolve(query.user))


@router.post("/pin")
def pin(memory: TheMemory, caller: TheCaller, body: shapes.PinRequest) -> shapes.PinResponse:
    """Keep messages, or those that state some facts, from fading."""
    return shapes.PinResponse(messages=memory.pin(user=caller.resolve(body.user), **arguments(body)))


@router.post("/retract")
def retract(memory: TheMemory, caller: TheCaller, body: shapes.RetractRequest) -> shapes.RetractResponse:
    """Take away facts that were misread or never true. Their messages stay."""
    return shapes.RetractResponse(facts=memory.retract(user=caller.resolve(body.user), facts=body.facts))


@router.post("/followed-up", status_code=204)
def mark_followed_up(memory: TheMemory, caller: TheCaller, body: shapes.MarkFollowedUpRequest) -> None:
    """Take plans off the profile's `follow_ups`."""
    memory.mark_followed_up(user=caller.resolve(body.user), facts=body.facts)


@router.post("/feedback")
def add_feedback(memory: TheMemory, caller: TheCaller, body: shapes.AddFeedbackRequest) -> Feedback:
    """Record that a question was answered rightly or wrongly. It is erased with the messages in `sources`."""
    return memory.add_feedback(user=caller.resolve(body.user), **arguments(body))


@router.get("/feedback")
def feedback(memory: TheMemory, caller: TheCaller, query: Annotated[shapes.UserQuery, Query()]) -> list[Feedback]:
    """The user's feedback, in time order."""
    return memory.feedback(user=caller.resolve(query.user))


@router.post("/users")
def set_user(memory: TheMemory, caller: TheCaller, body: shapes.SetUserRequest) -> User:
    """Say what the user is called in chats, in which zone their days begin, and how long their messages are kept."""
    return memory.set_user(caller.resolve(body.user), **arguments(body))


@router.get("/users")
def users(memory: TheMemory, caller: TheCaller, query: Annotated[shapes.UsersQuery, Query()]) -> shapes.UserPage:
    """A page of the users that the key reaches."""
    found = memory.users(user=caller.narrow(query.user), after=query.cursor, limit=query.limit + 1)
    items = found[: query.limit]
    return shapes.UserPage(items=items, next=items[-1].id if len(found) > query.limit else None)


@router.get("/status")
def status(memory: TheMemory, caller: TheCaller, query: Annotated[shapes.UserQuery, Query()]) -> shapes.Status:
    """Counts and problems, of one user or of all that the key reaches."""
    state = memory.status(user=caller.narrow(query.user))
    return shapes.Status.model_validate(asdict(state) | {"store": state.store if caller.user is None else None})


@router.post("/consolidate")
def consolidate(memory: TheMemory, caller: TheCaller, body: shapes.ConsolidateRequest) -> Consolidation:
    """Answer once the work that is due has been done or has failed, for one user or all that the key reaches."""
    return memory.consolidate(user=caller.narrow(body.user), **arguments(body))


@router.get("/rebuild-estimate")
def estimate_rebuild(memory: TheMemory, caller: TheCaller, query: Annotated[shapes.UserQuery, Query()]) -> Estimate:
    """About what consolidating with `rebuild` would ask of the LLM."""
    return memory.estimate_rebuild(user=caller.narrow(query.user))


@router.post("/reindex")
def reindex(memory: TheMemory, caller: TheCaller, body: shapes.ReindexRequest) -> Consolidation:
    """Make the vectors afresh, for one user or all that the key reaches."""
    return memory.reindex(user=caller.narrow(body.user))


@router.post("/check")
def check(memory: TheMemory, caller: TheCaller, body: shapes.CheckRequest) -> Checkup:
    """Verify one user, or all that the key reaches, against their messages. `repair` remakes what is faulty."""
    found = memory.check(user=caller.narrow(body.user), **arguments(body))
    if caller.user is None:
        return found
    # The details of a damaged file are about everyone's rows.
    return replace(found, faults=tuple(fault if fault.user else replace(fault, ids=()) for fault in found.faults))
