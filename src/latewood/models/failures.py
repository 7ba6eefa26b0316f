"""The ways in which a model's server fails, and which of them an answer means."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

from latewood.errors import ModelError

_NO_QUOTA = re.compile(r"insufficient[_ ](quota|balance)|credit balance is too low")
_BAD_KEY = re.compile(r"invalid_api_key|api key not valid")
_NO_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such) model|\bmodel \S* ?(does not exist|not exist|not found)"
)
_WRONG_KIND = re.compile(r"not support (chat|embedding)|not a chat model")
_TOO_LARGE = re.compile(
    r"too (long|large|many)|context[_ ](length|size|window)|batch[_ ]size|max_tokens_per_request"
    r"|(exceed|at most|maximum|(less|more|larger) than).{0,60}(token|input|length|item|request|element)"
)


class ModelBusyError(ModelError):
    """A model cannot answer now. The same request may work later: after `retry_after` seconds, if that is known."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ModelUnusableError(ModelError):
    """No request will work until somebody mends the key, the quota, the model's name or the address."""


class Refused(ModelError):
    """The server will not take this request. `reason` may quote the request: match on it, never show it."""

    def __init__(self, message: str, reason: str = "", *, too_large: bool = False) -> None:
        super().__init__(message)
        self.reason = reason
        self.too_large = too_large


def failure(server: str, status: int, headers: Mapping[str, str], body: bytes) -> ModelError:
    """The server's own words are left out, since they may quote the key or the messages."""
    said, reason = f"{server} answered {status}", _reason(body)
    retry = headers.get("x-should-retry")
    if status == 402 or _NO_QUOTA.search(reason):
        return ModelUnusableError(f"{said}: the quota is used up. Add credit to the account, or use another key.")
    if status in (401, 403) or _BAD_KEY.search(reason):
        return ModelUnusableError(f"{said}: the API key is missing, wrong or not allowed this model. Set a valid key.")
    if _NO_MODEL.search(reason):
        return ModelUnusableError(f"{said}: it has no such model. Check the model's name, or install it on the server.")
    if _WRONG_KIND.search(reason):
        return ModelUnusableError(
            f"{said}: it is the wrong kind of model. The LLM must be a chat model, and the embedder an "
            "embedding model, which llama.cpp serves only with --embeddings."
        )
    if status < 400 or status in (404, 405, 501):
        return ModelUnusableError(f"{said}. Check the model's name, and the base URL, which usually ends in /v1.")
    # llama.cpp reports an over-long input as a 500. A 429 speaks of too many requests or tokens a minute.
    if status == 413 or (status in (400, 422, 500) and retry != "true" and _TOO_LARGE.search(reason)):
        advice = "the request is too long. Send less, or give the model a larger context."
        return Refused(f"{said}: {advice}", reason, too_large=True)
    if retry == "true" or (retry != "false" and (status in (408, 409, 429) or status >= 500)):
        return ModelBusyError(f"{said}: it is busy or failing. Try again later.", _retry_after(headers))
    return Refused(f"{said}: it refused the request. The server's log may say why.", reason)


def _reason(body: bytes) -> str:
    """The words of an error in lower case, without the copy of the request that some servers attach."""

    def words(value: object) -> str:
        if isinstance(value, dict):
            fields = ("error", "detail", "param", "loc", "code", "type", "message", "msg")
            value = [value[field] for field in fields if value.get(field)]
        return " ".join(map(words, value)) if isinstance(value, list) else str(value)

    try:
        return words(json.loads(body))[:2000].lower()
    except (ValueError, RecursionError):
        return body[:2000].decode("utf-8", "replace").lower()


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(headers.get(name, "")) / per_second):
                return max(seconds, 0.0)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(mktime_tz(date) - time.time(), 0.0)
    return None
