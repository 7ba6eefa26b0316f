"""WhatsApp's text export, whose layout depends on the phone and its language."""

import re
from collections.abc import Iterator

from latewood.errors import InputError
from latewood.records import DateOrder
from latewood.transfer.importers.dates import AFTERNOON, MORNING, parse_time
from latewood.transfer.importers.drafts import Ids, Sessions, drafts_of, label, origin
from latewood.transfer.importers.found import MAX_CONVERSATION_CHARACTERS, TOO_LARGE, Conversation, Found, Skipped
from latewood.transfer.importers.sources import Source

_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_WITHOUT_MARKS = dict.fromkeys(map(ord, _MARKS))
_HALF = f"(?:{MORNING}|{AFTERNOON})".replace(" ", r"\s")
_HEADER = re.compile(
    rf"[{_MARKS}\s]{{0,8}}(?P<bracket>\[)?[{_MARKS}]?"
    rf"(?P<date>\d{{1,4}}[{_MARKS}]?[-/.年]\s?\d\d?[{_MARKS}]?[-/.月]\s?\d{{1,4}})[.日]?[,،]?\s{{1,3}}"
    rf"(?:(?P<before>{_HALF})\s?|[^\W\d]{{1,10}}\.?\s)?"
    rf"(?P<clock>\d\d?[:.]\d\d(?:[:.]\d\d)?)\s?(?P<after>{_HALF}|(?P<word>[^\W\d]{{1,10}}\.?))?"
    r"(?(bracket)\]:?\s{0,3}|(?:\s{1,3}[-–—]|:)\s{1,3})",
    re.IGNORECASE,
)
_AUTHOR = re.compile(r"([^:\n]{1,100})(?::\s|:$)")
_EDITED = re.compile(
    r"<(?:This message was edited|Diese Nachricht wurde bearbeitet|Se editó este mensaje|这条消息已经过编辑)\.?>$"
    r"|\u200e<[^<>\n]{1,80}>$"
)
_PLACEHOLDER = re.compile(
    r"<[^<>\n]{0,40}(?:omit|omis|omess|ausgeschlossen|weggelaten|ocult|disertakan|attached|anhang|adjunto"
    r"|省略|忽略|略去|附件|без медиа)[^<>\n]{0,100}>"
    r"|(?:image|video|audio|sticker|gif|document|contact card) omitted|null"
    r"|this message was deleted\.?|you deleted this message\.?|missed (?:voice|video) call"
    r"|diese nachricht wurde gelöscht\.?|se eliminó este mensaje\.?|(?:此|这条)消息已删除。?"
    r"|messages and calls are end-to-end encrypted.*|nachrichten und anrufe sind ende-zu-ende-verschlüsselt.*"
    r"|(?:img|vid|ptt|aud|stk|doc)-\d{8}-wa\d+\.\w+ \([^()]*\)|.{1,150}\.\w{2,5} \(file attached\)",
    re.IGNORECASE,
)
_EVENT = re.compile(r' (?:changed the (?:subject|group name)|created group) .*["“]')


def starts_at(head: str) -> int | None:
    """The number of the first line that opens a message, if one comes early."""
    lines = head.split("\n", 50)[:50]
    return next((number for number, line in enumerate(lines) if _HEADER.match(line)), None)


def times(source: Source) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(source.lines(), 1):
        if header := _HEADER.match(line):
            yield f"{source.name}, line {number}", header["date"].translate(_WITHOUT_MARKS)


def read(source: Source, order: DateOrder | None, ids: Ids) -> Iterator[Found]:
    sessions, metadata = Sessions(), origin("whatsapp")
    for number, header, body in _messages(source):
        place = f"{source.name}, line {number}"
        author = _AUTHOR.match(body)
        if not author or _EVENT.search(author[1]) or not (text := _words(body[author.end() :], header)):
            continue
        if header["word"] and header["word"].lower() not in ("h", "uhr", "hs", "u"):
            yield Skipped(place, f"{header['word']!r} after the time is not known as morning or afternoon.")
            continue
        half = header["before"] or ("" if header["word"] else header["after"] or "")
        try:
            at = parse_time(f"{header['date'].translate(_WITHOUT_MARKS)} {header['clock']} {half}", order)
        except InputError as error:
            yield Skipped(place, str(error))
            continue
        name = label(author[1].translate(_WITHOUT_MARKS).lstrip("~")) or "Unknown"
        id_ = ids.make("whatsapp", name, text, at=at)
        session = sessions.session(id_, at)
        yield Conversation(place, drafts_of("user", text, id_, name=name, session=session, at=at, metadata=metadata))


def _messages(source: Source) -> Iterator[tuple[int, re.Match[str], str]]:
    """A line without a header continues the message before it."""
    start, header, size = 0, None, 0
    lines: list[str] = []
    for number, line in enumerate(source.lines(), 1):
        if following := _HEADER.match(line):
            if header:
                yield start, header, "".join(lines)
            start, header, lines, size = number, following, [line[following.end() :].rstrip() + "\n"], 0
        elif header:
            lines.append(line.rstrip() + "\n")
            if (size := size + len(line)) > MAX_CONVERSATION_CHARACTERS:
                raise InputError(f"{source.name}, line {start}: {TOO_LARGE}")
    if header:
        yield start, header, "".join(lines)


def _words(body: str, header: re.Match[str]) -> str:
    """What the sender wrote, without what WhatsApp wrote for them."""
    first, newline, rest = _EDITED.sub("", body.strip()).partition("\n")
    # In every language, an iPhone puts this mark before its own notices and placecontainers.
    if header["bracket"] and (first.startswith("\u200e") or header[0].startswith("\u200e")):
        first = first.partition("\u200e")[0]
    if _PLACEHOLDER.fullmatch(first.translate(_WITHOUT_MARKS).strip()):
        first = ""
    return (first + newline + rest).translate(_WITHOUT_MARKS).strip()
