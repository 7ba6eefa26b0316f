"""The LLM calls and prompt tokens that an exchange costs on a LoCoMo history, all levels and profiles counted.

The model is scripted: it retells lines of its prompt, so that facts pile up as they would with a real one.
Tokens are GPT-2's, as in the recall budgets. The library's own estimate, which errs high, is shown beside them.
"""

import json
import re
import tempfile
from collections import Counter
from pathlib import Path

from suites import count_tokens, histories
from timing import arguments

from latewood import Memory


class Retelling:
    name = "retelling"

    def __init__(self):
        self.calls, self.tokens = Counter(), Counter()

    def complete(self, messages, *, schema=None, max_tokens=1024):
        system, text = messages[0]["content"], messages[-1]["content"]
        lines = re.findall(r"^\[(\d+)\] (?:(\w+): )?(.*)", text.split("NEW messages:")[-1], re.MULTILINE)
        told = [(int(number), name, longest_statement(said)) for number, name, said in lines]
        level = re.search(r"cover one (\w+)", system)
        task = "extraction" if "NEW messages:" in text else level[1] if level else "profile"
        self.calls[task] += 1
        self.tokens[task] += sum(count_tokens(message["content"]) for message in messages)
        if task == "extraction":
            fullest = [max(told[at : at + 2], key=lambda line: len(line[2])) for at in range(0, len(told), 2)]
            ratings = [{"message": number, "importance": 4, "mood": "none"} for number, _, _ in told]
            return json.dumps({"facts": [fact(*line) for line in fullest], "ratings": ratings})
        most = int(re.search(r"at most (\d+)", system)[1])
        chosen = sorted(sorted(told, key=lambda line: -len(line[2]))[:most])
        sentences = [{"section": "interests", "cites": [n], "text": retold(name, said)} for n, name, said in chosen]
        return json.dumps({"sentences": sentences})


def longest_statement(said):
    statements = [part for part in re.split(r"(?<=[.!?]) ", said) if not part.endswith("?")]
    return " ".join(max(statements, key=len, default="").split()[:20])


def retold(name, said):
    return f"{name} said: {said}" if name else said


def fact(number, name, said):
    value = " ".join(said.rstrip(".!").split()[-3:])
    return {"message": number, "text": retold(name, said), "subject": name, "relation": "other", "value": value}


def live(memory, messages):
    for start in range(0, len(messages), 2):
        stored = memory.add(messages[start : start + 2], user="u")
        memory.consolidate(at=stored[-1].at)


def bulk(memory, messages):
    memory.add(messages, user="u")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--history", type=int, default=0, help="which of LoCoMo's histories")
    args = parser.parse_args()
    messages = histories(args.data, "locomo")[args.history]["messages"]
    exchanges = len(messages) / 2
    print(f"{exchanges:.0f} exchanges")
    for feed in (live, bulk):
        model = Retelling()
        with (
            tempfile.TemporaryDirectory() as scratch,
            Memory(Path(scratch, "calls.db"), llm=model, embedder=False, background=False) as memory,
        ):
            feed(memory, messages)
            if problems := memory.consolidate().problems:
                raise SystemExit(problems[0])
            usage = memory.status().usage
            for message in messages[::20]:
                memory.recall(message["content"], user="u")
            print(
                f"{feed.__name__}: {usage.calls / exchanges:.2f} calls and {model.tokens.total() / exchanges:,.0f} "
                f"prompt tokens per exchange (estimated: {usage.prompt_tokens / exchanges:,.0f}); "
                f"{len(memory.facts(user='u'))} facts; {model.calls.total() - usage.calls} calls in recall"
            )
            for task, calls in model.calls.items():
                print(f"  {task}: {calls} calls of {model.tokens[task] / calls:,.0f} tokens")


if __name__ == "__main__":
    main()
