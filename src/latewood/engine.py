"""What every part of one Memory works with: its store, its models and its settings."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal

from latewood import masking
from latewood.errors import InputError, StoreError
from latewood.extraction import local_extractor
from latewood.extraction.rules import RuleExtractor
from latewood.language.claims import LEARNED
from latewood.models.client import LlmClient
from latewood.models.embedder import Embedder, LocalEmbedder
from latewood.models.llm import Completion, LanguageModel
from latewood.models.prompting import Prompts, read_folder
from latewood.models.vectorizer import Vectorizer
from latewood.settings import Settings
from latewood.store import open_database, users
from latewood.store.users import Owner

EmbedderChoice = str | os.PathLike[str] | Embedder | Literal[False]


class Engine:
    def __init__(
        self,
        store: str | os.PathLike[str] | None,
        llm: LanguageModel | None,
        embedder: EmbedderChoice,
        settings: Settings,
    ) -> None:
        self.settings = settings
        self.masking = "keep" if settings.secrets == "keep" else masking.VERSION
        self.stopping = threading.Event()
        self.vectorizer = _vectorizer(embedder)
        self.client = self._client(llm)
        self.extractor = local_extractor(self.vectorizer, settings.reader)
        self.has_reader = self.extractor.origin == LEARNED
        self.rules = RuleExtractor(self.vectorizer) if self.has_reader else self.extractor  # for when its model is down
        self.database = open_database(store)

    def owner(self, user: str) -> Owner | None:
        with self.database.read() as sql:
            return users.find(sql, user)

    def owners(self, user: str | None) -> list[Owner]:
        with self.database.read() as sql:
            return users.page(sql, user)

    def need_llm(self, purpose: str = "This job") -> LlmClient:
        if not self.client:
            raise InputError(f"{purpose} needs an LLM. Pass llm=LLM(...) to Memory, or --llm on the command line.")
        return self.client

    def _client(self, llm: LanguageModel | None) -> LlmClient | None:
        settings = self.settings
        if llm is None:
            if settings.llm_planner or settings.llm_gate:
                raise InputError("llm_planner and llm_gate need an LLM. Pass llm=LLM(...), or turn them off.")
            return None
        if not isinstance(getattr(llm, "name", None), str) or not hasattr(llm, "complete"):
            raise InputError("llm must be a latewood.LLM(model, ...), or an object with `name` and `complete`.")
        overrides = read_folder(Path(settings.prompts).expanduser()) if settings.prompts else {}
        prompts = Prompts(overrides, settings.instructions)
        return LlmClient(llm, prompts, settings.llm_concurrency, self._spend, self.stopping)

    def _spend(self, user: str, reply: Completion) -> None:
        # A reply that has been paid for is not thrown away for want of its accounting.
        with suppress(StoreError), self.database.write(durable=False) as sql:
            users.spend(sql, user, 1, reply.prompt_tokens, reply.completion_tokens)


def _vectorizer(embedder: EmbedderChoice) -> Vectorizer | None:
    if embedder is False:
        return None
    if isinstance(embedder, str | os.PathLike):
        return Vectorizer(LocalEmbedder(embedder))
    if not isinstance(getattr(embedder, "name", None), str) or not hasattr(embedder, "embed"):
        raise InputError("embedder must be a model's name or folder, an object with `name` and `embed`, or False.")
    return Vectorizer(embedder)
