"""Reading the three formats, and saying where a file is bad."""

import gzip
import json

import pytest

from latewood import InputError
from latewood.evaluation import reading
from latewood.evaluation.histories import Question, read_histories

MESSAGE = {"id": "a", "at": "2024-03-01T09:00Z", "content": "I live in Faro."}
SUITE = {"user": "ana", "asked_at": "2024-04-01", "messages": [MESSAGE], "questions": [{"question": "Where?"}]}


@pytest.fixture
def read(tmp_path):
    def read(content, limit=None):
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return list(read_histories(tmp_path / "file", limit))

    return read


def lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


@pytest.mark.parametrize("chunk", [1, 7, 1 << 20])
def test_packing_and_chunk_size_make_no_difference(read, monkeypatch, chunk):
    monkeypatch.setattr(reading, "_CHUNK", chunk)
    plain = read(lines(SUITE, SUITE))
    assert len(plain) == 2
    assert plain == read(gzip.compress(lines(SUITE, SUITE))) == read(json.dumps([SUITE, SUITE], indent=2).encode())


def test_a_limit_reads_no_further(read):
    assert len(read(lines(SUITE) + b"\n{broken", limit=1)) == 1


def test_locomo(read):
    conversation = {
        "session_10_date_time": "12:05 am on 2 June, 2021",
        "session_10": [{"speaker": "Bo", "dia_id": "D10:1", "text": "Look!", "blip_caption": "a kiln"}],
        "session_2_date_time": "3:10 pm on 4 May, 2021",
        "session_2": [{"speaker": "Ida", "dia_id": "D2:1", "text": "I began pottery in 2019."}],
        "session_11_date_time": "3:10 pm on 4 July, 2021",
    }
    qa = [
        {"question": "When?", "answer": 2019, "category": 2, "evidence": ["D2:01; D:10:1", "D", "D9:9"]},
        {"question": "Why?", "adversarial_answer": "For fun", "category": 5, "evidence": ["D2:1"]},
    ]
    [history] = read([{"sample_id": "c", "conversation": conversation, "qa": qa}])
    assert [message["at"].hour for message in history.messages] == [15, 0]
    assert history.messages[1]["content"] == "Look! [photo: a kiln]"
    assert history.questions == [
        Question("When?", "temporal", "2019", ("D2:1", "D10:1")),
        Question("Why?", "adversarial", None, (), abstain=True),
    ]


def test_longmemeval(read):
    turns = [{"role": "user", "content": "I own 3 hens.", "has_answer": True}, {"role": "assistant", "content": "Oh!"}]
    record = {"question_id": "q", "question": "How many?", "question_type": "count", "answer": 3}
    record |= {"question_date": "2022/02/01 (Tue) 08:00", "haystack_dates": ["2022/02/01 (Tue) 09:00"]}
    record |= {"haystack_sessions": [turns]}
    plain, declined = read([record, record | {"question_id": "q_abs"}])
    assert plain.questions == [Question("How many?", "count", "3", ("1:1",))] and plain.asked_at.hour == 9
    assert declined.questions == [Question("How many?", "abstention", None, (), abstain=True)]


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b"", "no questions"),
        (b"\xff\xfe", "not UTF-8"),
        (gzip.compress(lines(SUITE), mtime=0)[:-20], "Cannot read"),
        (lines(SUITE) + b"\n{broken", "line 2: not valid JSON"),
        (b"[" + lines(SUITE), "not valid JSON"),
        ([SUITE, 3], "entry 2: expected an object"),
        (SUITE | {"messages": [MESSAGE, MESSAGE]}, "two messages"),
        (SUITE | {"messages": [MESSAGE | {"at": "soon"}]}, "line 1: message 1: 'at'"),
        (SUITE | {"questions": [{"question": "Where?", "evidence": ["b"]}]}, "question 1: the evidence 'b'"),
    ],
)
def test_a_bad_file_is_named_with_the_place(read, content, error):
    with pytest.raises(InputError, match=error):
        read(content)
