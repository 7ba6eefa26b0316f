"""A real LangChain agent over a scripted model."""

import asyncio
import runpy
import sys
from dataclasses import dataclass

import openai
import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from scripted import Server, fail, say

from latewood import InputError
from latewood.integrations.langchain import LatewoodMiddleware, LatewoodRetriever

pytestmark = pytest.mark.sqlite_only


@dataclass
class Context:
    user_id: str


def weather(city: str) -> str:
    """The weather in a city."""
    return "Sunny"


def agent_of(server, middleware, **options):
    model = ChatOpenAI(model="scripted", base_url=server.url, api_key="unused", max_retries=0)
    return create_agent(model, middleware=[middleware], **options)


def said(memory, user="ana"):
    return [message.content for message in memory.messages(user=user)]


@pytest.fixture(params=["sync", "async"])
def ask(request):
    def run(agent, messages, context=None, **configurable):
        arguments = {"messages": messages}, {"configurable": configurable}
        if request.param == "sync":
            return agent.invoke(*arguments, context=context)
        return asyncio.run(agent.ainvoke(*arguments, context=context))

    return run


def test_a_new_conversation_recalls_an_old_one(memory, ask):
    with Server(["Welcome!", "To Lisbon."]) as server:
        agent = agent_of(server, LatewoodMiddleware(memory, user="ana"), system_prompt="Be brief.")
        ask(agent, "I moved to Lisbon last week.")
        result = ask(agent, "Where did I move?")
    first, second = (request.body["messages"][0]["content"] for request in server.requests)
    assert first == "Be brief."
    assert second.startswith("Be brief.\n\n<latewood-memory>") and "Lisbon" in second
    assert "latewood" not in str(result)
    assert said(memory) == ["I moved to Lisbon last week.", "Welcome!", "Where did I move?", "To Lisbon."]


def test_tool_loops_and_checkpoints_recall_and_store_each_turn_once(memory, ask, recalls):
    memory.add("I moved to Lisbon.", user="ana", session="old")
    saver, question = InMemorySaver(), "Is it warm where I moved?"
    with Server([say("Checking.", tool_calls=[("weather", {"city": "here"})]), "Yes.", "Yes."]) as server:
        agent = agent_of(server, LatewoodMiddleware(memory, user="ana"), tools=[weather], checkpointer=saver)
        ask(agent, question, thread_id=7)
        ask(agent, question, thread_id=7)
    assert recalls == [True, True]
    assert all("Lisbon" in request.prompt for request in server.requests)
    stored = [message.content for message in memory.messages(user="ana", session="7")]
    assert stored == [question, "Checking.", "Yes.", question, "Yes."]
    assert "Lisbon" not in str(list(saver.list(None)))


def test_a_resent_history_is_not_stored_again(memory, ask):
    with Server(["Hello.", "Fine."]) as server:
        agent = agent_of(server, LatewoodMiddleware(memory, user="ana"))
        ask(agent, "Hi.")
        ask(agent, [("user", "Hi."), ("assistant", "Hello."), ("user", "How are you?")])
    assert said(memory) == ["Hi.", "Hello.", "How are you?", "Fine."]


def test_the_users_turn_outlives_a_failed_model(memory, ask):
    with Server([fail(500), "Noted."]) as server:
        agent = agent_of(server, LatewoodMiddleware(memory, user="ana"), checkpointer=InMemorySaver())
        with pytest.raises(openai.InternalServerError):
            ask(agent, "I have a cat.", thread_id="one")
        assert said(memory) == ["I have a cat."]
        ask(agent, "Hello?", thread_id="one")
    assert said(memory) == ["I have a cat.", "Hello?", "Noted."]


def test_each_run_may_name_its_user(memory, ask):
    with Server() as server:
        agent = agent_of(server, LatewoodMiddleware(memory), context_schema=Context)
        ask(agent, "I moved to Lisbon.", context=Context("ana"))
        ask(agent, "Where did I move?", user_id="ben")
        with pytest.raises(InputError, match="user_id"):
            ask(agent, "Where did I move?")
    assert "Lisbon" not in server.requests[1].prompt
    assert (said(memory), said(memory, "ben")) == (["I moved to Lisbon.", "OK"], ["Where did I move?", "OK"])


def test_the_chat_goes_on_without_its_store(memory, ask, caplog):
    memory.close()
    with Server() as server:
        assert (
            ask(agent_of(server, LatewoodMiddleware(memory, user="ana")), "Where do I live?")["messages"][-1].text
            == "OK"
        )
    assert "recall failed" in caplog.text and "not saved" in caplog.text


def test_the_retriever_gives_dated_documents_with_sources(memory):
    [message] = memory.add("I moved to Lisbon.", user="ana", at="2024-03-12")
    retriever = LatewoodRetriever(memory=memory, user="ana")
    [document] = retriever.invoke("Where did I move?")
    assert "Lisbon" in document.page_content
    assert (document.metadata["sources"], document.metadata["at"][:10]) == ([message.id], "2024-03-12")
    assert [found.id for found in asyncio.run(retriever.ainvoke("Where did I move?"))] == [document.id]
    assert LatewoodRetriever(memory=memory, user="ben").invoke("Where did I move?") == []


def test_a_missing_import_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain.agents.middleware", None)
    with pytest.raises(ImportError, match=r"latewood\[langchain\]"):
        runpy.run_path(sys.modules[LatewoodMiddleware.__module__].__file__)


def test_the_example_runs(run_example):
    with Server(["Welcome!", "To Lisbon."]) as server:
        assert "To Lisbon." in run_example("langchain_agent.py", server.url, "scripted")
    assert "Lisbon" in server.requests[1].prompt
