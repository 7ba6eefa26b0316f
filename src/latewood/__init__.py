"""Long-term memory for LLM assistants."""

from importlib import import_module
from typing import TYPE_CHECKING

from latewood.errors import InputError, LatewoodError, ModelError, StoreError
from latewood.records import (
    Consolidation,
    Erasure,
    Fact,
    Item,
    Message,
    Mood,
    Pattern,
    Plan,
    Profile,
    ProfileLine,
    Recollection,
    Status,
    Summary,
    User,
)
from latewood.settings import Settings

if TYPE_CHECKING:
    from latewood.async_memory import AsyncMemory
    from latewood.memory import Memory

__all__ = [
    "AsyncMemory",
    "Consolidation",
    "Erasure",
    "Fact",
    "InputError",
    "Item",
    "LatewoodError",
    "Memory",
    "Message",
    "ModelError",
    "Mood",
    "Pattern",
    "Plan",
    "Profile",
    "ProfileLine",
    "Recollection",
    "Settings",
    "Status",
    "StoreError",
    "Summary",
    "User",
]

# Loaded on first use, so that `latewood --help` needs no numpy.
_LAZY = {"AsyncMemory": "async_memory", "Memory": "memory"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'latewood' has no attribute {name!r}")
        return getattr(import_module(f"latewood.{_LAZY[name]}"), name)
