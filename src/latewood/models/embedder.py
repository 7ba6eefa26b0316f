"""Texts to vectors: the protocol that the engine relies on, and the embedder that runs in this process."""

import os
import re
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import platformdirs
from numpy.typing import NDArray

from latewood.errors import InputError, LatewoodError, ModelError
from latewood.models import question_encoder
from latewood.models.checkpoint import Checkpoint, fingerprint, in_folder, on_hub
from latewood.models.encoder import Encoder, Encoding, prepare
from latewood.models.question_encoder import EncodedQuestion, QuestionEncoder

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Given = TypeVar("Given")
Made = TypeVar("Made")
TokenEncoder = Callable[[str, Sequence[int]], Encoding]  # from a text and the numbers of some layers

_DEFAULT_NAMES = (DEFAULT_MODEL, "folder:3e2699f56eee58a1")  # on the hub, and copied to a folder
_CACHE_FORMAT = 2  # Raise it whenever `prepare` writes something that `Encoder` could not do without.
_HUB_NAME = re.compile(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)
_MOST_THREADS = 8
_TEXTS_PER_THREAD = 4

# Shared by every embedder in the process, and keyed by the model's folder in the cache.
_encoders: dict[Path, Encoder] = {}
_question_encoders: dict[Path, QuestionEncoder | None] = {}
_loading: dict[Path, threading.Lock] = {}


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """The identity that is stored with the vectors. Reading it loads nothing."""

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        """One unit-length row per text. `query` marks questions, which some models treat differently."""


class LocalEmbedder:
    """Runs a model from the Hugging Face hub or from a folder on ONNX Runtime, loading it on first use."""

    def __init__(self, model: str | os.PathLike[str] = DEFAULT_MODEL) -> None:
        self._encoder: Encoder | None = None
        self._question_encoder: QuestionEncoder | None = None
        self._folder = _model_folder(model)
        if self._folder is None:
            self._name = str(model) if "/" in str(model) else f"sentence-transformers/{model}"
            return
        try:
            self._name = f"folder:{fingerprint(in_folder(self._folder))}"
        except InputError:
            raise
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"Cannot read the model in {model}: {error!r}. Copy it again.") from error

    @property
    def name(self) -> str:
        return self._name

    def load(self) -> None:
        """Downloads, converts and loads the model now, as far as that has not been done."""
        self._loaded()
        if self._name in _DEFAULT_NAMES:
            self._encode_question("")

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
            raise InputError("embed takes a list of strings. Put even a single text in a list.")
        encoder = self._loaded()

        # Activations are quantised per run, so in a batch each text would alter the others' vectors.
        def encode(text: str) -> NDArray[np.float32]:
            with self._reporting():
                return encoder.encode(text, query=query)

        return np.array(in_parallel(encode, texts), np.float32).reshape(len(texts), encoder.dimensions)

    def _encode_tokens(self, text: str, layers: Sequence[int]) -> Encoding:
        encoder = self._loaded()
        with self._reporting():
            return encoder.encode_tokens(text, layers)

    def _encode_question(self, text: str) -> EncodedQuestion | None:
        """None where the cache cannot be written, and lacks the question encoder's part."""
        if self._question_encoder is None:
            cache = Path(f"{self._cache()}-questions-{question_encoder.LOWER_LAYERS}")
            with _loading.setdefault(cache, threading.Lock()):
                if cache not in _question_encoders:
                    _question_encoders[cache] = self._load_for_questions(cache)
                self._question_encoder = _question_encoders[cache]
        with self._reporting():
            return self._question_encoder.encode(text) if self._question_encoder else None

    def _load_for_questions(self, cache: Path) -> QuestionEncoder | None:
        model = self._cache()
        if found := _open(cache, opener := partial(QuestionEncoder, model)):
            return found
        self._loaded()
        with self._reporting(), suppress(OSError):
            return _build(cache, partial(question_encoder.prepare, model), opener)
        return None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The runtime's and the tokenizer's errors share no narrower root.
            raise ModelError(
                f"The embedding model {self._name} failed with {type(error).__name__}. "
                f"If this persists, delete {self._cache()} to have it rebuilt."
            ) from error

    def _loaded(self) -> Encoder:
        if self._encoder is None:
            cache = self._cache()
            with _loading.setdefault(cache, threading.Lock()):
                if cache not in _encoders:
                    _encoders[cache] = self._load(cache)
                self._encoder = _encoders[cache]
        return self._encoder

    def _load(self, cache: Path) -> Encoder:
        try:
            return _open(cache, Encoder) or _build(cache, lambda draft: prepare(self._checkpoint(), draft), Encoder)
        except LatewoodError:
            raise
        except ImportError as error:
            raise ModelError(
                f"Cannot run the embedding model {self._name}: {error}. Install Latewood's dependencies again. "
                "On Windows, ONNX Runtime also needs the Microsoft Visual C++ Redistributable."
            ) from error
        except OSError as error:
            raise ModelError(
                f"Cannot store the embedding model {self._name} in {cache.parent}: {error}. "
                "Free some space, or set LATEWOOD_CACHE to a folder that can be written."
            ) from error
        except Exception as error:
            source = self._folder or "its folder in the Hugging Face cache"
            raise ModelError(
                f"Cannot load the embedding model {self._name}: {error!r}. "
                f"Its files may be damaged: replace {source} with a fresh download, or choose another model."
            ) from error

    def _checkpoint(self) -> Checkpoint:
        return in_folder(self._folder) if self._folder else on_hub(self._name)

    def _cache(self) -> Path:
        root = os.environ.get("LATEWOOD_CACHE") or platformdirs.user_cache_dir("latewood", appauthor=False)
        entry = f"{re.sub('[/:]', '--', self._name)}-v{_CACHE_FORMAT}"
        return Path(root).expanduser().absolute() / "models" / entry


def token_encoder(embedder: Embedder) -> TokenEncoder | None:
    """A way to the layers of the default model, if that is what the embedder runs in this process."""
    return _of_the_default_model(embedder, "_encode_tokens")


def question_encoding(embedder: Embedder) -> Callable[[str], EncodedQuestion | None] | None:
    """The same for the question encoder, which runs on that model's first layers."""
    return _of_the_default_model(embedder, "_encode_question")


def _of_the_default_model(embedder: Embedder, method: str) -> Callable[..., Any] | None:
    is_altered = isinstance(embedder, LocalEmbedder) and type(embedder).embed is not LocalEmbedder.embed
    return getattr(embedder, method, None) if embedder.name in _DEFAULT_NAMES and not is_altered else None


def in_parallel(work: Callable[[Given], Made], texts: Sequence[Given]) -> list[Made]:
    """Spreads a model's runs over the cores, if there are enough of them."""
    threads = min(_usable_cores(), _MOST_THREADS, len(texts) // _TEXTS_PER_THREAD)
    if threads > 1:
        # A pool refuses work once the main thread has ended, and this thread may outlive it.
        with suppress(RuntimeError), ThreadPoolExecutor(threads, "latewood-embed") as pool:
            return list(pool.map(work, texts))
    return list(map(work, texts))


def _model_folder(model: str | os.PathLike[str]) -> Path | None:
    """The folder that `model` means, or None if it is a name on the hub."""
    folder = Path(os.path.expanduser(model))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    if model != "" and os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises for an overlong name)
        return folder.absolute()
    if isinstance(model, str) and _HUB_NAME.fullmatch(model):
        return None
    raise InputError(
        f"The embedder {os.fspath(model)!r} is not a folder or a model name. "
        "Pass a folder that holds a model, or a name such as all-MiniLM-L6-v2."
    )


def _open(cache: Path, opener: Callable[[Path], Made]) -> Made | None:
    """None if the entry is missing or damaged: the cure for both is to build it."""
    try:
        return opener(cache)
    except ImportError:
        raise
    except Exception:  # noqa: BLE001 (the runtime and the tokenizer raise plain Exceptions for bad files)
        return None


def _build(cache: Path, fill: Callable[[Path], None], opener: Callable[[Path], Made]) -> Made:
    from filelock import FileLock

    cache.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{cache}.lock"):
        if encoder := _open(cache, opener):  # Another process built it while this one waited.
            return encoder
        draft = Path(f"{cache}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            fill(draft)
            for file in draft.iterdir():
                with file.open("rb+") as stream:
                    os.fsync(stream.fileno())
            shutil.rmtree(cache, ignore_errors=True)
            draft.rename(cache)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return opener(cache)


def _usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
