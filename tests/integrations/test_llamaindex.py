"""The memory block inside LlamaIndex's own Memory."""

import runpy
import sys

import openai
import pytest
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import ChatMessage, CompletionResponse, CustomLLM, LLMMetadata
from llama_index.core.memory import Memory as ChatMemory
from llama_index.core.utils import get_tokenizer
from scripted import Server

from latewood.integrations.llamaindex import LatewoodBlock, WriteThroughMemory

pytestmark = pytest.mark.sqlite_only


class Scripted(CustomLLM):
    url: str

    @property
    def metadata(self):
        return LLMMetadata()

    def complete(self, prompt, **options):
        with openai.OpenAI(base_url=self.url, api_key="unused") as client:
            reply = client.chat.completions.create(model="scripted", messages=[{"role": "user", "content": prompt}])
        return CompletionResponse(text=reply.choices[0].message.content)

    def stream_complete(self, prompt, **options):
        raise NotImplementedError


def chat_of(memory, kind=WriteThroughMemory, **options):
    return kind.from_defaults(memory_blocks=[LatewoodBlock(memory=memory, user="ana")], **options)


def said(memory):
    return [message.content for message in memory.messages(user="ana")]


@pytest.mark.parametrize("kind", [WriteThroughMemory, ChatMemory])
def test_a_new_conversation_recalls_an_old_one(memory, kind):
    with Server(["Welcome!", "To Lisbon."]) as server:
        for text in ("I moved to Lisbon last week.", "Where did I move?"):
            SimpleChatEngine.from_defaults(llm=Scripted(url=server.url), memory=chat_of(memory, kind)).chat(text)
    assert "latewood-memory" not in server.requests[0].prompt
    assert "<latewood-memory>" in server.requests[1].prompt and "Lisbon" in server.requests[1].prompt
    assert ("To Lisbon." in said(memory)) == (kind is WriteThroughMemory)


@pytest.mark.parametrize("kind", [WriteThroughMemory, ChatMemory])
def test_overflow_stores_nothing_twice(memory, kind):
    chat = chat_of(memory, kind, token_limit=60, token_flush_size=10, session_id="one")
    texts = [f"This is turn number {number} of a long chat." for number in range(10)]
    for number, text in enumerate(texts):
        chat.put(ChatMessage(role="assistant" if number % 2 else "user", content=text))
        window = chat.get()
    assert len(window) < len(texts)
    assert said(memory) == texts
    assert {message.session for message in memory.messages(user="ana")} == {"one"}


def test_writing_through_keeps_repeats_and_skips_tool_turns(memory):
    turns = [("system", "Be brief."), ("user", "Yes."), ("tool", "42"), ("assistant", "Sure?"), ("user", "Yes.")]
    chat_of(memory).put_messages([ChatMessage(role=role, content=text) for role, text in turns])
    assert said(memory) == ["Yes.", "Sure?", "Yes."]


def test_reading_again_reinforces_once(memory, recalls):
    chat = chat_of(memory)
    chat.put(ChatMessage(role="user", content="Where did I move?"))
    chat.get()
    chat.get()
    assert recalls == [True, False]


def test_a_tight_limit_keeps_the_best_line_in_a_whole_block(memory):
    memory.add([f"The garden needs watering on day {number}." for number in range(20)], user="ana", at="2024-01-01")
    memory.add("The garden gate code is 4711.", user="ana", at="2024-02-01")
    chat = chat_of(memory, token_limit=90)
    chat.put(ChatMessage(role="user", content="What is the garden gate code?"))
    system = chat.get()[0].content
    block = system[system.index("<latewood-memory>") : system.index("</latewood-memory>")]
    assert "4711" in block and len(get_tokenizer()(block)) < 90


def test_the_chat_goes_on_without_its_store(memory, caplog):
    chat = chat_of(memory)
    memory.close()
    chat.put(ChatMessage(role="user", content="Where do I live?"))
    assert [message.content for message in chat.get()] == ["Where do I live?"]
    assert "recall failed" in caplog.text


def test_a_missing_import_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "llama_index.core.llms", None)
    with pytest.raises(ImportError, match=r"latewood\[llamaindex\]"):
        runpy.run_path(sys.modules[LatewoodBlock.__module__].__file__)


def test_the_example_runs(run_example):
    assert "Lisbon" in run_example("llamaindex_memory.py")
