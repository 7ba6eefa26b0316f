"""CSV and its relatives: a message a row, or a question and its answer."""

import csv
import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from latewood.errors import InputError
from latewood.records import DateOrder, Role
from latewood.transfer.importers.dates import parse_time
from latewood.transfer.importers.drafts import ROLES, Ids, Sessions, context_of, drafts_of, label, origin, role_word
from latewood.transfer.importers.found import MAX_CONVERSATION_CHARACTERS, Conversation, Found, Skipped
from latewood.transfer.importers.sources import Source

# Where a file has two columns for one thing, the earlier name wins.
_NAMES = {
    "text": "content text messagetext messagecontent messagebody message body msg utterance memory note messages "
    "内容 消息内容 聊天内容 消息 文本 正文 內容 訊息",
    "question": "prompt question query usermessage input human 问题 提问",
    "answer": "response answer reply completion assistantmessage assistant output 回答 回复 答案 助手",
    "role": "role authorrole 角色",
    "name": "speaker sendername sender author from name username nickname who "
    "发送者 发送人 发言人 说话人 姓名 昵称 用户名 作者",
    "user": "userid user 用户id 用户",
    "session": "sessionid session conversationid conversation chatid threadid thread chat 会话id 会话 对话id 对话",
    "time": "timestamp datetime createdat createtime sentat at time created sent ts 时间 发送时间 创建时间 时间戳 時間",
    "date": "date messagedate day 日期",
    "id": "messageid msgid id 消息id",
}
_SEPARATORS = ",\t;|，；"
_HEADER_LINES = 50
_CLOCK_ONLY = re.compile(r"\D{0,4}\d\d?([:：]\d\d|[.]\d\d(?![.]\d))")
_MAX_REREAD = 64 << 20


@dataclass(frozen=True)
class Layout:
    line: int  # of the header, from 0
    separator: str
    header: list[str]
    columns: dict[str, int]
    utc: bool  # the header says that its times are


def _plain(name: str) -> str:
    return re.sub(r"[(\[][^()\[\]]*[)\]]|[\W_]", "", unicodedata.normalize("NFKC", name[:80]).lower())


def find_layout(head: str) -> Layout | None:
    """The line and separator that give the most known columns, so a title above the header is passed over."""
    best = None
    for number, line in enumerate(head.split("\n", _HEADER_LINES)[:_HEADER_LINES]):
        for separator in "" if '":' in line else _SEPARATORS:  # not a line of JSON
            cells = next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True), [])
            header = [_plain(cell) for cell in cells]
            columns = {}
            for column, names in _NAMES.items():
                if name := next((name for name in names.split() if name in header), None):
                    columns[column] = header.index(name)
            if {"question", "answer", "text"} <= columns.keys() and header[columns["text"]] in ("note", "memory"):
                del columns["text"]  # It is a remark on the pair.
            if "answer" in columns and "question" not in columns and not ("role" in columns or "name" in columns):
                asked = next((column for column in ("text", "user") if column in columns), None)
                columns.update({"question": columns.pop(asked)} if asked else {})
            # A lone word further down is more likely a heading in prose.
            if len(cells) == 1 and (number > 3 or any(other in line for other in _SEPARATORS)):
                continue
            if not ("text" in columns or {"question", "answer"} <= columns.keys()):
                continue
            if best is None or len(columns) > len(best.columns):
                utc = any(re.search("utc|gmt", cells[columns[c]].lower()) for c in ("time", "date") if c in columns)
                best = Layout(number, separator, header, columns, utc)
    return best


def _rows(source: Source, layout: Layout) -> Iterator[tuple[str, dict[str, str]] | Skipped]:
    last = max(layout.columns.values())
    for number, cells in _records(source, layout):
        place = f"{source.name}, line {number}"
        if cells is None:
            yield Skipped(place, "a quote in it is not closed, or is not doubled inside a quoted cell.")
            continue
        if "".join(cells).strip() in ("", "```") or all(
            index < len(cells) and _plain(cells[index]) == layout.header[index] for index in layout.columns.values()
        ):
            continue
        if any(cell.strip() for cell in cells[len(layout.header) :]):
            if layout.columns.get("text") != len(layout.header) - 1:
                yield Skipped(place, f"it has more cells than the header. Quote text that holds {layout.separator!r}.")
                continue
            cells = [*cells[:last], layout.separator.join(cells[last:])]
        if len(cells) <= layout.columns.get("text", layout.columns.get("question", 0)):
            yield Skipped(place, "it has fewer cells than the header.")
            continue
        yield place, {column: cells[index].strip() for column, index in layout.columns.items() if index < len(cells)}


def _records(source: Source, layout: Layout) -> Iterator[tuple[int, list[str] | None]]:
    """After a stray quote, the lines that it swallowed are read again."""
    # The module's limit is shared by the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CONVERSATION_CHARACTERS))
    lines = ((number, line) for number, line in enumerate(source.lines(), 1) if number > layout.line + 1)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    reread = 0

    def feed() -> Iterator[str]:
        while item := (again.popleft() if again else next(lines, None)):
            taken.append(item)
            yield item[1]

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=layout.separator, strict=True), None)
            if cells and any(cell.lstrip(" ").startswith('"') and cell[0] == " " for cell in cells):
                # Spaces after the separators hide the quotes.
                again.extendleft(reversed(taken))
                taken.clear()
                cells = next(csv.reader(feed(), delimiter=layout.separator, strict=True, skipinitialspace=True))
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            if (reread := reread + sum(len(line) + 100 for _, line in taken[1:])) > _MAX_REREAD:
                raise InputError(f"{source.name}, line {taken[0][0]}: quotes are left open. Close them.") from None
            yield taken[0][0], _loosely(taken[0][1], layout)
            continue
        if cells is None:
            return
        yield taken[0][0], cells


def _loosely(line: str, layout: Layout) -> list[str] | None:
    """A line whose quotes pair up, but which pads its cells or does not quote them at all."""
    if line.count('"') % 2:
        return None
    if not re.search(rf'" *{re.escape(layout.separator)}|" +$', line):
        return line.rstrip("\n").split(layout.separator)
    return next(csv.reader([line], delimiter=layout.separator, skipinitialspace=True))


def _time_text(row: dict[str, str]) -> str:
    date, time = row.get("date", ""), row.get("time", "")
    return f"{date} {time}" if date and _CLOCK_ONLY.match(time) else time or date


def times(source: Source, layout: Layout) -> Iterator[tuple[str, str]]:
    if "time" in layout.columns or "date" in layout.columns:
        yield from ((row[0], _time_text(row[1])) for row in _rows(source, layout) if not isinstance(row, Skipped))


def read(source: Source, layout: Layout, order: DateOrder | None, ids: Ids) -> Iterator[Found]:
    sessions, metadata = Sessions(), origin("csv")
    previous: dict[str | None, str] = {}  # by user, so that nobody's ids depend on another's rows
    for found in _rows(source, layout):
        if isinstance(found, Skipped):
            yield found
            continue
        place, row = found
        try:
            at = parse_time(_time_text(row), order)
            said = _said(row, layout)
        except InputError as error:
            yield Skipped(place, str(error))
            continue
        if at and layout.utc and not at.tzinfo:
            at = parse_time(f"{at.isoformat()}Z")
        user, named = label(row.get("user")), label(row.get("session"))
        for role, name, text in said:
            context = label(row.get("id")) or context_of(text, previous.get(user, ""))
            id_ = ids.make("csv", (user, named, role, name), text, at=at, context=context)
            # The rows of several users are interleaved, so their pauses say nothing.
            session = named or (None if user else sessions.session(id_, at))
            previous[user] = text
            drafts = drafts_of(role, text, id_, name=name, session=session, at=at, metadata=metadata)
            yield Conversation(place, drafts, user)


def _said(row: dict[str, str], layout: Layout) -> list[tuple[Role, str | None, str]]:
    name, given = label(row.get("name")), label(row.get("role"))
    if "text" not in layout.columns:
        pair: list[tuple[Role, str | None, str]] = [
            ("user", name, row["question"]),
            ("assistant", None, row.get("answer", "")),
        ]
        return [turn for turn in pair if turn[2]]
    if not row["text"]:
        return []
    if {"role", "name"} & layout.columns.keys() and not (name or given or _time_text(row)):
        raise InputError("it has neither a speaker nor a time, so it may be a footer.")
    if role_word(given) in ROLES:
        role = ROLES[role_word(given)]
    # Claude and Ai are people's names too, so only the plainest words mark a role.
    elif name and (name == "AI" or role_word(name) in ROLES.keys() - {"ai", "claude", "bard", "bing"}):
        role, name = ROLES[role_word(name)], None
    else:
        role, name = "user", name or given
    return [(role, name, row["text"])] if role else []
