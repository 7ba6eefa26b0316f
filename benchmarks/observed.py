"""LoCoMo's own LLM-written facts and session summaries, replayed as if a capable model gave them to Latewood."""

import json
import re

from latewood.models.llm import Completion

_LINE = re.compile(r"^\[(\d+)\] ([^:]+): (.*)$", re.MULTILINE)


def _key(speaker, text):
    """A message as both the data and a prompt spell it."""
    return speaker, "".join(re.findall("[a-z]", re.sub(r"\[.*?\]", "", text).lower()))[:80]


class Observer:
    name = "locomo-observations"

    def __init__(self, data):
        self._facts, self._summaries = {}, {}
        for sample in json.loads((data / "originals" / "locomo.json").read_text(encoding="utf-8")):
            sessions = {k: v for k, v in sample["conversation"].items() if isinstance(v, list)}
            keys = {turn["dia_id"]: _key(turn["speaker"], turn["text"]) for v in sessions.values() for turn in v}
            for name, turns in sessions.items():
                summary = sample["session_summary"].get(f"{name}_summary", "")
                self._summaries |= {keys[turn["dia_id"]]: summary for turn in turns}
                for speaker, observations in sample["observation"].get(f"{name}_observation", {}).items():
                    for text, cited in observations:
                        source = re.search(r"D\d+:\d+", str(cited))
                        self._facts.setdefault(keys.get(source and source[0]), []).append((speaker, text))

    def complete(self, messages, *, schema, max_tokens):
        lines = _LINE.findall(messages[-1]["content"].rpartition("NEW messages:")[2])
        if "facts" in schema["properties"]:
            return Completion(json.dumps({"facts": [fact for line in lines for fact in self._stated(*line)]}))
        summary = next(filter(None, (self._summaries.get(_key(*line[1:])) for line in lines[2:])), "")
        sentences = [{"text": text, "cites": _nearest(text, lines)} for text in re.split(r"(?<=\.) ", summary) if text]
        return Completion(json.dumps({"sentences": sentences}))

    def _stated(self, number, speaker, said):
        for subject, text in self._facts.get(_key(speaker, said), []):
            shared = sorted(_words(text) & _words(said) - {subject.lower()}, key=lambda word: (len(word), word))
            value = shared[-1] if shared else text
            yield {"message": int(number), "text": text, "subject": subject, "relation": "other", "value": value}


def _words(text):
    return set(re.findall("[a-z]{3,}", text.lower()))


def _nearest(text, lines):
    return [int(line[0]) for line in sorted(lines, key=lambda line: -len(_words(text) & _words(line[2])))[:2]]
