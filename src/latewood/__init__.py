"""Long-term memory for LLM assistants."""

from importlib import import_module
from typing import TYPE_CHECKING

from latewood.errors import InputError, LatewoodError, ModelError, StoreError
from latewood.records import (
    Checkup,
    Consolidation,
    Erasure,
    Estimate,
    Export,
    Fact,
    Fault,
    Feedback,
    Import,
    Item,
    Message,
    Mood,
    Mute,
    Pattern,
    Period,
    Plan,
    Profile,
    ProfileLine,
    Recollection,
    Skip,
    Span,
    Status,
    Summary,
    Usage,
    User,
)
from latewood.settings import Settings

if TYPE_CHECKING:
    from latewood.async_memory import AsyncMemory
    from latewood.companion import Companion, Reply
    from latewood.memory import Memory
    from latewood.models.failures import ModelBusyError, ModelUnusableError
    from latewood.models.llm import LLM, Completion
    from latewood.models.remote_embedder import RemoteEmbedder

__all__ = [
    "LLM",
    "AsyncMemory",
    "Checkup",
    "Companion",
    "Completion",
    "Consolidation",
    "Erasure",
    "Estimate",
    "Export",
    "Fact",
    "Fault",
    "Feedback",
    "Import",
    "InputError",
    "Item",
    "LatewoodError",
    "Memory",
    "Message",
    "ModelBusyError",
    "ModelError",
    "ModelUnusableError",
    "Mood",
    "Mute",
    "Pattern",
    "Period",
    "Plan",
    "Profile",
    "ProfileLine",
    "Recollection",
    "RemoteEmbedder",
    "Reply",
    "Settings",
    "Skip",
    "Span",
    "Status",
    "StoreError",
    "Summary",
    "Usage",
    "User",
]

# Loaded on first use, so that `latewood --help` needs no numpy.
_LAZY = {
    "AsyncMemory": "async_memory",
    "Companion": "companion",
    "Completion": "models.llm",
    "LLM": "models.llm",
    "Memory": "memory",
    "ModelBusyError": "models.failures",
    "ModelUnusableError": "models.failures",
    "RemoteEmbedder": "models.remote_embedder",
    "Reply": "companion",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'latewood' has no attribute {name!r}")
        return getattr(import_module(f"latewood.{_LAZY[name]}"), name)
