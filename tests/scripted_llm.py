"""A stand-in for a model that reads Latewood's prompts, and a fictional history for it to read.

It finds the fact in "I collect X", which the rules miss, and retells the first few lines as a summary or profile.
"""

import re
from contextlib import contextmanager

from scenes import by_words
from scripted import Server

from latewood import LLM

STAMPS = "These days, collecting stamps fills my evenings."
HISTORY = {
    "2024-01-01T09:00Z": "I live in Lisbon.",
    "2024-01-01T15:00Z": "I work at Brightmoor.",
    "2024-01-02T09:00Z": STAMPS,
    "2024-01-09T09:00Z": "I am allergic to peanuts.",
    "2024-02-05T09:00Z": "These days, collecting fossils fills my weekends.",
    "2024-02-13T09:00Z": "The harbour ferry was late again.",
}


def task(body):
    """extract, profile, plan, gate, or a summary's level."""
    system, text = body["messages"][0]["content"], body["messages"][-1]["content"]
    if level := re.search(r"cover one (\w+)", system):
        return level[1]
    marks = {"NEW messages:": "extract", "Person:": "profile", "Question:": "gate"}
    return next((name for mark, name in marks.items() if mark in text), "plan")


def tasks(server, start=0):
    return [task(request.body) for request in server.requests[start:]]


def lines(body):
    """The numbered lines that a reply may cite."""
    text = body["messages"][-1]["content"].split("NEW messages:")[-1]
    return {int(number): line for number, line in re.findall(r"^\[(\d+)\] (.*)", text, re.MULTILINE)}


def fact(value, message=1):
    text = f"Ana is collecting {value}."
    return {"message": message, "text": text, "subject": "Ana", "relation": "other", "value": value}


def usual_reply(body):
    shown = lines(body)
    if task(body) == "extract":
        return {"facts": [fact(m[1], n) for n, line in shown.items() if (m := re.search(r"collecting (\w+)", line))]}
    told = {n: line.replace("Ana: ", "Ana said: ") for n, line in shown.items() if not line.startswith("Assistant")}
    told = {n: line for n, line in told.items() if "(20" not in line}
    return {"sentences": [{"section": "identity", "cites": [n], "text": line} for n, line in told.items()][:6]}


def opened(store, server, **options):
    memory = by_words(store, llm=LLM("scripted", server.url), **options)
    memory.set_user("ana", name="Ana")
    return memory


@contextmanager
def with_llm(store, script=usual_reply, **options):
    with Server(script) as server, opened(store, server, **options) as memory:
        yield memory, server


def add_history(memory):
    """An exchange in each session. The user's messages have the ids h0, h1 and so on."""
    for number, (at, text) in enumerate(HISTORY.items()):
        memory.add(
            [{"id": f"h{number}", "content": text}, {"role": "assistant", "content": "Noted."}], user="ana", at=at
        )


def written(memory):
    return [fact.value for fact in memory.facts(user="ana") if fact.origin != "rules"]
