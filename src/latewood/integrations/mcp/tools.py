"""What the tools share: whose memory a call reaches, and what a model is told when it fails."""

import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from latewood.errors import LatewoodError, StoreError
from latewood.integrations.preloading import PreloadingEmbedder
from latewood.memory import Memory

log = logging.getLogger("latewood")


@dataclass(frozen=True)
class Source:
    ids: list[str]
    begins: str


class Tools:
    """A public method of a subclass is a tool, and its docstring is what the model reads about it."""

    def __init__(self, memory: Memory, user_of: Callable[[Any], str], preloading: PreloadingEmbedder | None) -> None:
        self._memory, self._user_of, self._preloading = memory, user_of, preloading

    def _hurried(self) -> AbstractContextManager[bool]:
        """Within it nothing waits for the embedding model to download. It yields whether the model is ready."""
        return self._preloading.hurried() if self._preloading else nullcontext(True)

    @contextmanager
    def _as_user(self, context: Context) -> Iterator[str]:
        request = context.request_context.request
        try:
            yield self._user_of(request)
        except StoreError as error:
            if request is None:
                raise ToolError(str(error)) from None
            log.error("%s", error)  # It says where the store is, which is for a server's operator to know.
            raise ToolError("The store cannot be used. The server's log says why.") from None
        except LatewoodError as error:
            raise ToolError(str(error)) from None
        except Exception as error:  # noqa: BLE001 - The SDK would log its words, which may hold a message's text.
            log.error("Unexpected %s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            raise ToolError("Latewood failed. Please report this as a bug, with its log.") from None
