"""How many of LoCoMo's `observation` facts the check against the source keeps, citing the right message or a wrong one.

The check's thresholds were fitted on these facts.
"""

import argparse
import json
import random
import re
import time
from datetime import date
from pathlib import Path

from latewood.language.support import Source, is_supported


def messages(conversation):
    for key, session in conversation.items():
        if re.fullmatch(r"session_\d+", key):
            day = date(*time.strptime(conversation[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")[:3])
            for message in session:
                text = f"{message['text']}\n{message.get('blip_caption', '')}"
                yield message["dia_id"], Source(text, message["speaker"], day)


def cases(data):
    """Each fact, with the messages that it cites, a random other message, and the speakers."""
    chance = random.Random(0)
    for sample in json.loads((data / "originals" / "locomo.json").read_text(encoding="utf-8")):
        conversation = sample["conversation"]
        sources, people = dict(messages(conversation)), (conversation["speaker_a"], conversation["speaker_b"])
        for session in sample["observation"].values():
            for fact, citation in (pair for pairs in session.values() for pair in pairs):
                cited = re.findall(r"D\d+:\d+", str(citation))
                other = chance.choice([key for key in sources if key not in cited])
                yield fact, [sources[key] for key in cited], [sources[other]], people


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds originals/")
    facts = list(cases(parser.parse_args().data))
    kept = sum(is_supported(fact, cited, people=people) for fact, cited, _, people in facts)
    dropped = sum(not is_supported(fact, other, people=people) for fact, _, other, people in facts)
    print(f"{len(facts):,} facts")
    print(f"kept with their own sources: {kept / len(facts):.1%}")
    print(f"dropped with a random other message: {dropped / len(facts):.1%}")


if __name__ == "__main__":
    main()
