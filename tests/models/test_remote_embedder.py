"""The remote embedder against a scripted server."""

import numpy as np
import pytest
from scripted import Server, embeddings, fail, raw, vector

from latewood.errors import InputError, ModelError
from latewood.models import remote_embedder
from latewood.models.remote_embedder import RemoteEmbedder

TEXTS = [f"text {number}" for number in range(40)]


def expected(texts):
    rows = np.array([vector(text) for text in texts])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def rows(*pairs):
    return raw({"data": [{"index": index, "embedding": row} for index, row in pairs]})


def test_rows_are_unit_length_and_in_the_order_asked():
    with Server([rows((1, [0, 2]), (0, [3, 0]))]) as server:
        embedder = RemoteEmbedder("e", server.url)
        vectors = embedder.embed(["a", " "])
        assert embedder.embed([]).shape == (0, 2)
    assert vectors.dtype == np.float32 and vectors.tolist() == [[1, 0], [0, 1]]
    assert server.requests[0].body == {"model": "e", "input": ["a", "."]}
    assert embedder.name == "remote:e"


def test_dimensions_are_named_sent_and_checked():
    with Server([embeddings(), rows((0, [1, 2])), fail(400, "No dimensions here.")]) as server:
        embedder = RemoteEmbedder("e", server.url, dimensions=4)
        assert (embedder.name, embedder.embed(["a"]).shape) == ("remote:e:4", (1, 4))
        for _ in range(2):
            with pytest.raises(ModelError, match="unset"):
                embedder.embed(["a"])


def test_a_batch_limit_is_learnt():
    refusal = fail(400, "batch size is invalid, it should not be larger than 10.")
    with Server(lambda body: refusal if len(body["input"]) > 10 else embeddings()) as server:
        embedder = RemoteEmbedder("e", server.url)
        assert np.allclose(embedder.embed(TEXTS), expected(TEXTS))
        server.requests.clear()
        embedder.embed(TEXTS)
    assert [len(request.body["input"]) for request in server.requests] == [10] * 4


def test_one_long_text_is_shortened_and_leaves_the_batch_size_alone():
    refusal = fail(500, "input is too large to process. increase the physical batch size")
    with Server(lambda body: refusal if max(map(len, body["input"])) > 300 else embeddings()) as server:
        embedder = RemoteEmbedder("e", server.url)
        assert np.allclose(embedder.embed(["x" * 1000, *TEXTS]), expected(["x" * 250, *TEXTS]))
        embedder.embed(TEXTS)
    assert server.requests[-1].body["input"] == TEXTS


def test_a_short_wait_is_honoured(monkeypatch):
    pauses = []
    monkeypatch.setattr(remote_embedder.time, "sleep", pauses.append)
    with Server([fail(429, headers={"Retry-After": "2"}), embeddings()]) as server:
        RemoteEmbedder("e", server.url).embed(["a"])
    assert pauses == [2]


@pytest.mark.parametrize(
    "script",
    [
        [fail(503, headers={"Retry-After": "0"})] * 3,
        [fail(429, headers={"Retry-After": "60"})],
        [fail(401)],
        [fail(413)] * 2,
        [rows((0, [1]))],
        [rows((0, [1]), (0, [1]))],
        [rows((0, [1]), (1, [1, 2]))],
        [rows((0, [1]), (1, [0]))],
        [rows((0, [1]), (1, [None]))],
    ],
)
def test_failures_end_in_a_model_error(script):
    with Server(script) as server, pytest.raises(ModelError):
        RemoteEmbedder("e", server.url).embed(["a", "b"])
    assert len(server.requests) == len(script)


def test_bad_arguments_are_input_errors():
    with Server([]) as server:
        with pytest.raises(InputError):
            RemoteEmbedder("e", server.url, dimensions=0)
        with pytest.raises(InputError):
            RemoteEmbedder("e", server.url).embed("one text")
