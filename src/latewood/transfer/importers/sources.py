"""The files of a history, loose, in a folder or in a zip, as streams of text in whatever encoding."""

import codecs
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from latewood.errors import InputError
from latewood.transfer.importers.found import MAX_CONVERSATION_CHARACTERS, TOO_LARGE

_CHUNK = 1 << 18
_MAX_EXPANSION = 200  # chat histories shrink 5 to 30 times
_HARMLESS_BYTES = 32 << 20
_MAX_FOLDER_FILES = 200_000
# In order of preference: an export holds many files besides its history.
_NAMES = (r"conversations([-_ ]?\(?\d+\)?)?\.json", r"result\.json", r"_chat\.txt|.*whatsapp.*\.txt")
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt")
_BOMS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32", codecs.BOM_UTF8: "utf-8"}
_BOMS |= {codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}  # Last, since UTF-32's mark begins like one.
_READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, NotImplementedError, UnicodeError)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass
class Source:
    """One file. It can be read any number of times."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    on_read: Callable[[int], None] | None = None
    failure: str | None = field(default=None, init=False)  # why the text ended early
    garbled: bool = field(default=False, init=False)

    def chunks(self) -> Generator[str]:
        """The text, with "\\n" for every line end."""
        held = ""
        try:
            for text in self._decoded():
                text = held + text
                text, held = (text[:-1], "\r") if text.endswith("\r") else (text, "")
                if text:
                    yield re.sub("\r\r?\n|\r", "\n", text) if "\r" in text else text
        except _READ_ERRORS as error:
            self.failure = f"the file cannot be read to its end ({error}). Download or copy it again."

    def _decoded(self) -> Iterator[str]:
        with self.open() as stream:
            decoder, done = None, 0
            while data := stream.read(_CHUNK):
                encoding = None if done else _declared_encoding(data)
                # Until a byte outside ASCII turns up, nothing tells the encodings apart.
                if not (decoder or encoding or data.isascii()):
                    data += stream.read(_CHUNK)
                    encoding = _guess_encoding(data, self.name)
                if encoding:
                    decoder = codecs.getincrementaldecoder(encoding)("replace")
                text = decoder.decode(data) if decoder else data.decode("ascii")
                if "\ufffd" in text and "\ufffd".encode() not in data:
                    self.garbled = True
                yield text if done else text.lstrip("\ufeff")
                done += len(data)
                if self.on_read:
                    self.on_read(done)

    def head(self) -> str:
        chunks = self.chunks()
        text = next(chunks, "")
        chunks.close()
        if self.failure:
            raise InputError(f"{self.name}: {self.failure}")
        return text

    def lines(self) -> Iterator[str]:
        parts: list[str] = []
        size = 0
        for chunk in self.chunks():
            for piece in _LINE.findall(chunk):
                parts.append(piece)
                size += len(piece)
                if size > MAX_CONVERSATION_CHARACTERS:
                    raise InputError(f"{self.name} has a line that cannot be read: {TOO_LARGE}")
                if piece[-1] == "\n":
                    # Files that were joined carry a mark at the start of each.
                    yield "".join(parts).lstrip("\ufeff")
                    parts, size = [], 0
        if last := "".join(parts).rstrip("\x1a\0"):
            yield last


def _declared_encoding(data: bytes) -> str | None:
    for mark, encoding in _BOMS.items():
        if data.startswith(mark):
            return encoding
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > max(4 * min(even, odd), min(len(data), 4096) // 50, 2):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _guess_encoding(data: bytes, name: str) -> str:
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data)
    bad = text.count("\ufffd") - data.count("\ufffd".encode())
    if 3 * bad <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    # Accented letters can pass for GB18030 too, but as rare characters in the middle of Latin words.
    text = codecs.getincrementaldecoder("gb18030")("replace").decode(data)
    wide = re.sub("[\0-\x7f]+", "", text)
    common = len(wide.encode("gb2312", "ignore")) // 2
    in_words = len(re.findall("[A-Za-z][\u4e00-\u9fff](?![^\0-\x7f])", text))
    has_four_bytes = re.search(rb"[\x81-\xfe][0-9][\x81-\xfe][0-9]", data)
    if wide.count("\ufffd") <= len(wide) // 100 and (has_four_bytes or common - in_words > len(wide) / 2):
        return "gb18030"
    if b"\0" not in data and sum(map(len, re.findall(rb"[\x80-\xff]{4,}", data))) > max(8, len(wide) / 2):
        raise InputError(f"{name} is not in UTF-8, UTF-16, GB18030 or Windows-1252. Save it as UTF-8.")
    return "cp1252"


def find_sources(path: Path) -> list[Source]:
    try:
        if path.is_dir():
            files = [file for file in islice(path.rglob("*"), _MAX_FOLDER_FILES) if file.is_file()]
            by_name = {file.relative_to(path).as_posix(): file for file in files}
            return [_loose(by_name[name], name) for name in _choose(list(by_name), path)]
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a regular file. Save the history to a file, and give that.")
        with path.open("rb") as stream:
            is_zip = stream.read(4) in (b"PK\3\4", b"PK\5\6")
        return _zipped(path) if is_zip else [_loose(path, path.name)]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except _READ_ERRORS:
        raise InputError(f"{path.name} is a damaged or incomplete zip. Download it again.") from None


def _loose(path: Path, name: str) -> Source:
    return Source(name, path.stat().st_size, lambda: path.open("rb"))


def _zipped(path: Path) -> list[Source]:
    with zipfile.ZipFile(path) as archive:
        members = [archive.getinfo(name) for name in _choose(archive.namelist(), path)]
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{path.name} is encrypted. Unpack it with its password, and import the folder.")
    # zipfile stops at a member's declared size, so that size can be trusted.
    packed = min(path.stat().st_size, sum(member.compress_size for member in members))
    if sum(member.file_size for member in members) > max(_HARMLESS_BYTES, _MAX_EXPANSION * packed):
        raise InputError(
            f"{path.name} expands past the limit of {_MAX_EXPANSION} times its size. "
            "If you trust it, unpack it and import the folder."
        )
    return [Source(member.filename, member.file_size, partial(_open_member, path, member)) for member in members]


def _open_member(path: Path, member: zipfile.ZipInfo) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        return archive.open(member)  # keeps the file open until it is closed itself


def _choose(names: list[str], path: Path) -> list[str]:
    visible = sorted({name for name in names if not re.search(r"(^|/)(\.[^/]|__MACOSX)", name)})
    bare = {name: re.split(r"[/\\]", name)[-1].lower() for name in visible}
    for pattern in _NAMES:
        if chosen := [name for name in visible if re.fullmatch(pattern, bare[name])]:
            return chosen
    if {"messages.html", "export_results.html"} & set(bare.values()):
        raise InputError(f"{path.name} is a Telegram export in HTML, with no result.json. Export again as JSON.")
    if {"[content_types].xml", "mimetype"} & set(bare.values()):
        raise InputError(f"{path.name} is an office document. Save it as CSV, and import that.")
    if chosen := [name for name in visible if bare[name].endswith(_SUFFIXES)]:
        return chosen
    advice = " It holds other zips: unpack it and import those." if any(n.endswith(".zip") for n in visible) else ""
    raise InputError(
        f"{path.name} holds no history. Expected conversations.json, result.json or a JSON, CSV or text file.{advice}"
    )
