"""Every error that Latewood raises. Each message names the cause and what to do next."""


class LatewoodError(Exception):
    """The root of all of Latewood's errors."""


class InputError(LatewoodError, ValueError):
    """The caller passed something that cannot be used. Nothing was changed."""


class StoreError(LatewoodError):
    """The store cannot be opened, read or written."""


class ModelError(LatewoodError):
    """An embedder or an LLM could not be had, or failed. No message is lost by it."""
