"""The recall suites, their budgets, and the token count that the budgets are in."""

import gzip
import json
import re
from functools import cache, lru_cache

BUDGETS = {"locomo": 512, "realtalk": 512, "beam": 1024, "prefeval": 256, "gvd-en": 256, "gvd-zh": 256, "kdconv": 256}

_CHINESE = re.compile("[\u3000-\u303f\u3400-\u9fff\uff00-\uffef]")


def histories(data, suite):
    with gzip.open(data / "suites" / f"{suite}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


@cache
def _gpt2():
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json"))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


@lru_cache(maxsize=50_000)
def count_tokens(text):
    """GPT-2's tokens, and one for each Chinese character."""
    other = _CHINESE.sub("", text)
    return len(text) - len(other) + len(_gpt2().encode(other).ids)
