"""The readers, on text spliced from their own syntax. Dates in messages and damaged files are fuzzed beside theirs."""

import unicodedata
from contextlib import suppress
from datetime import date, datetime

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from latewood import InputError
from latewood.language.passages import RECORD, pack_passages, unpack_spans
from latewood.language.sentences import clipped, sentence_spans
from latewood.language.terms import normalized, term_id, term_ids, terms
from latewood.transfer.importers import read_history
from latewood.transfer.importers.dates import decide_order, parse_time

fuzz = settings(max_examples=100, derandomize=True, deadline=None, suppress_health_check=[*HealthCheck])


def spliced(pieces, most=30):
    piece = st.sampled_from(pieces.split("|")) | st.characters(codec="utf-8")
    return st.lists(piece, max_size=most).map("".join)


PROSE = spliced("Mr. |. |?|!|。|…|\n| |n't|’|c++|22.04|é|\u0301|ﷺ|İ|我|上周|三月|last |May |31|9999|ago|Hey Kate|```")
TIMES = spliced("2024|0000|9999|12|31|0|99|-|/|.|:|, | |T|Z|+|PM|am|下午|年|月|日|March|e308|²|٣", 14)
FILES = spliced(
    '[|]|{|}|,|:|"|\n|null|1e999|"role":"user"|"content":"Hi"|"messages":|"mapping":|"chat_messages":|"at":'
    "|role,content,time\n|user,|12/03/2024, 09:30 - Ana: |[31/12/99, 25:61:00] |\ufeff|\0"
)


@fuzz
@given(PROSE)
def test_terms_are_never_blank_and_match_their_hashes(text):
    assert all(term.strip() for term in terms(text))
    assert term_ids(text) == [term_id(term) for term in terms(text)]


@fuzz
@given(PROSE, st.integers(1, 20))
def test_sentences_cover_the_text_and_a_clip_is_its_start(text, tokens):
    assert "".join(text[start:stop] for start, stop in sentence_spans(text)) == text
    assert text.startswith(clipped(text, tokens).removesuffix("…"))


@fuzz
@given(PROSE, st.integers(1, 40), st.dates(date(1900, 1, 1), date(2200, 1, 1)))
def test_repeated_text_packs_into_passages_that_cover_it(unit, times, today):
    text = unit * times
    records, packed = pack_passages(text, today)
    assert "".join(text[start:stop] for start, stop in unpack_spans(records)) == text
    assert len(packed) == 4 * sum(record[6] for record in RECORD.iter_unpack(records))


@fuzz
@given(TIMES | st.floats() | st.integers(), st.sampled_from([None, "dmy", "mdy"]))
def test_a_time_in_a_file_is_read_or_refused(value, order):
    with suppress(InputError):
        assert isinstance(parse_time(value, order), datetime | None)
    with suppress(InputError):
        assert decide_order([("line 1", str(value))]) in (None, "dmy", "mdy")


@fuzz
@given(text=FILES, encoding=st.sampled_from(["utf-8", "utf-16"]))
def test_a_file_of_spliced_syntax_is_read_or_refused(tmp_path, text, encoding):
    (path := tmp_path / "history").write_text(text, encoding)
    with suppress(InputError):
        list(read_history(path, me="Ana"))


@fuzz
@given(PROSE, st.sampled_from(["NFC", "NFKC", "NFKD"]))
def test_ordinary_text_is_normalized_as_unicode_says(text, form):
    assert normalized(form, text[:31]) == unicodedata.normalize(form, text[:31])


def test_a_long_run_of_marks_is_sorted_only_in_pieces():
    assert normalized("NFKD", "\u0301\u0316" * 32) == ("\u0316" * 16 + "\u0301" * 16) * 2
