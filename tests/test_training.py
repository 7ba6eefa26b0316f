"""The reader's data is sound, and its training runs from end to end."""

import random

import pytest

from latewood.extraction.learned import reader
from latewood.extraction.learned.tokens import encode
from latewood.models.embedder import LocalEmbedder, token_encoder
from training import histories
from training.variants import examples, variants


def test_every_history_is_fiction_and_no_writer_is_in_two_parts():
    parts = [histories.load(part) for part in ("train", "focus", "dev", "test")]
    assert all("fiction" in one.title or "虚构" in one.title for part in parts for one in part)
    writers = [{one.writer for one in part} for part in parts]
    assert all(writers) and sum(map(len, writers)) == len(set().union(*writers))


def test_a_faulty_label_is_named_with_its_line(tmp_path):
    (file := tmp_path / "01.txt").write_text("= Ana (fiction)\n@ 2025-01-01 10:00\nU {{I keep bees |1 hobby}}\n")
    with pytest.raises(ValueError, match=r"01.txt:3: claim 1 needs .* a \[\[value"):
        histories.read(file)


def letters_of_values(turns):
    values = (turn.text[slice(*span)] for turn in turns for label in turn.labels for span in label.values)
    return {"".join(filter(str.isalnum, value.lower())) for value in values}


def test_variants_keep_their_labels_on_the_same_words():
    some = histories.load("dev")[:3]
    found = letters_of_values(one.turn for one in variants(some, random.Random(0)))
    assert found and found <= letters_of_values(turn for history in some for turn in history.turns)


def test_a_network_learns_what_it_is_shown_and_the_package_runs_it(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from training import train

    shown = examples(histories.load("dev")[0])[:8]
    network = train.Network()
    train.train(network, [shown] * 40, train.encoded(shown), 1, random.Random(0))
    network.export(tmp_path / "reader.onnx")
    monkeypatch.setattr(reader, "_network", lambda: reader.open_session(tmp_path / "reader.onnx"))
    turn = next(one.turn for one in shown if one.turn.labels)
    found = reader.read(encode(turn.text, turn.role, None, token_encoder(LocalEmbedder())), [])
    assert [clause.kind for clause in found.clauses] == [label.kind for label in turn.labels]
