"""Memory for LangChain: a middleware for agents, and a retriever."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, Any, NotRequired

from latewood.arguments import read_count, read_id, read_optional_id
from latewood.async_memory import AsyncMemory
from latewood.errors import InputError
from latewood.integrations.chats import Turn, read_memory, try_recall, try_save, turn_id, up_to_question
from latewood.memory import Memory
from latewood.records import Item

try:
    from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
    from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
    from langchain_core.callbacks import CallbackManagerForRetrieverRun
    from langchain_core.documents import Document
    from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
    from langchain_core.retrievers import BaseRetriever
    from langgraph.channels import UntrackedValue
    from langgraph.config import get_config
    from langgraph.runtime import Runtime
    from langgraph.types import Command
except ImportError as error:
    raise ImportError("This needs LangChain. Install it with: pip install 'latewood[langchain]'") from error

__all__ = ["LatewoodMiddleware", "LatewoodRetriever"]


class _State(AgentState[Any]):
    # A question's id and its prompt. Untracked, so that no checkpoint keeps a copy that `forget` cannot reach.
    latewood_recalled: NotRequired[Annotated[tuple[str, str], UntrackedValue, PrivateStateAttr]]


class LatewoodMiddleware(AgentMiddleware[_State, Any, Any]):
    """Recalls into the system prompt once for each turn of the user's, and saves the conversation.

    Without `user`, each run names one as `user_id` in its context or in its config's `configurable`.
    """

    state_schema = _State

    def __init__(self, memory: Memory | AsyncMemory, *, user: str | None = None, budget: int = 512) -> None:
        super().__init__()
        self._memory = read_memory(memory)
        self._user = read_optional_id(user, "user")
        self._budget = read_count(budget, "budget")

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        recalled = self._begin(request, *self._whose(request.runtime))
        return _noting(handler(_informed(request, recalled[1])), recalled)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ExtendedModelResponse[Any]:
        recalled = await asyncio.to_thread(self._begin, request, *self._whose(request.runtime))
        return _noting(await handler(_informed(request, recalled[1])), recalled)

    def after_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        try_save(self._memory, _latest(_turns(state["messages"])), *self._whose(runtime))

    async def aafter_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(try_save, self._memory, _latest(_turns(state["messages"])), *self._whose(runtime))

    def _begin(self, request: ModelRequest[Any], user: str, session: str | None) -> tuple[str, str]:
        """The question's id and what it recalls. The question is saved now, as the model may fail."""
        chat = up_to_question(_turns(request.messages))
        question = chat[-1]["id"] if chat else ""
        state: Mapping[str, Any] = request.state
        asked, prompt = state.get("latewood_recalled") or (None, "")
        if asked == question:
            return question, prompt
        found = try_recall(self._memory, chat, user, self._budget)
        # Other middleware may have rewritten the request for this one call. The state has what was said.
        try_save(self._memory, _latest(up_to_question(_turns(state["messages"]))), user, session)
        return question, found.prompt if found else ""

    def _whose(self, runtime: Runtime[Any]) -> tuple[str, str | None]:
        """The run's user and session."""
        context, configured = runtime.context, get_config().get("configurable", {})
        named = context.get("user_id") if isinstance(context, Mapping) else getattr(context, "user_id", None)
        user = next((one for one in (self._user, named, configured.get("user_id")) if one is not None), None)
        if user is None:
            raise InputError(
                "Say whose memory this is: pass user= to LatewoodMiddleware, "
                "or user_id in the run's context or in its config's `configurable`."
            )
        thread = configured.get("thread_id")
        return read_id(str(user), "user_id"), None if thread is None else read_id(str(thread), "thread_id")


class LatewoodRetriever(BaseRetriever):
    """One document for each recalled line, best first. Together they fit in `budget` tokens."""

    memory: Memory | AsyncMemory
    user: str
    budget: int = 512
    where: dict[str, Any] | None = None
    reinforce: bool = True
    min_relevance: float | None = None

    def _get_relevant_documents(self, query: str, *, run_manager: CallbackManagerForRetrieverRun) -> list[Document]:
        found = read_memory(self.memory).recall(
            query,
            user=self.user,
            budget=self.budget,
            where=self.where,
            reinforce=self.reinforce,
            min_relevance=self.min_relevance,
        )
        return [Document(item.text, id=item.id, metadata=_metadata(item)) for item in found.items]


def _turns(messages: Sequence[BaseMessage]) -> list[Turn]:
    turns = []
    for message in messages:
        # LangChain's summary of a long chat poses as a turn of the user's.
        if isinstance(message, HumanMessage | AIMessage) and message.additional_kwargs.get("lc_source") is None:
            role, text = "user" if isinstance(message, HumanMessage) else "assistant", str(message.text)
            turns.append({"role": role, "content": text, "name": message.name, "id": turn_id(message.id, role, text)})
    return turns


def _latest(chat: Sequence[Turn]) -> Sequence[Turn]:
    """The user's last turns and the replies to them. Earlier ones may have been resent under new ids."""
    start = len(up_to_question(chat))
    while start and chat[start - 1]["role"] == "user":
        start -= 1
    return chat[start:]


def _informed(request: ModelRequest[Any], prompt: str) -> ModelRequest[Any]:
    if not prompt:
        return request
    system = request.system_message or SystemMessage("")
    if isinstance(system.content, str):
        content: object = f"{system.content}\n\n{prompt}" if system.content else prompt
    else:
        content = [*system.content, {"type": "text", "text": prompt}]
    return request.override(system_message=system.model_copy(update={"content": content}))


def _noting(response: ModelResponse[Any], recalled: tuple[str, str]) -> ExtendedModelResponse[Any]:
    return ExtendedModelResponse(response, Command(update={"latewood_recalled": recalled}))


def _metadata(item: Item) -> dict[str, Any]:
    figures = {"score": item.score, "relevance": item.relevance}
    return {"kind": item.kind, "at": item.at.isoformat(), **figures, "sources": [*item.sources]}
