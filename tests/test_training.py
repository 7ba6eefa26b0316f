"""The reader's data is sound, and its training runs from end to end."""

import random

import pytest

from latewood import Memory
from latewood.extraction.learned import linker, reader
from latewood.extraction.learned.tokens import encode
from latewood.language.masks import Secret
from latewood.masking import tagger
from latewood.models import question_encoder
from latewood.models.embedder import LocalEmbedder, token_encoder
from training import histories, questions, secret_samples
from training.secret_samples import Sample
from training.variants import examples, variants


def test_every_history_is_fiction_and_no_writer_is_in_two_parts():
    parts = [
        histories.load(part)
        for part in ("train", "focus", "changes", "former", "dense", "dense-dev", "world", "dev", "test")
    ]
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
    monkeypatch.setattr(reader, "network", lambda _: reader.open_session(tmp_path / "reader.onnx"))
    turn = next(one.turn for one in shown if one.turn.labels)
    found = reader.read(encode(turn.text, turn.role, None, token_encoder(LocalEmbedder())), [])
    assert [clause.kind for clause in found.clauses] == [label.kind for label in turn.labels]


def test_the_linker_learns_a_history_and_the_package_links_it(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from training import links, train, train_linker

    (file := tmp_path / "01.txt").write_text(
        "= Ana (fiction)\n@ 2025-01-01 10:00\nU {{My rent is [[900]] |1 money}}\nU {{I keep [[bees]] |2 hobby}}\n"
        "U {{My desk is [[4B]] |3 work}}\nU {{My desk is [[6B]] |4 work near=3}}\nU {{I pay [[950]] |5 money ends=2}}\n"
    )
    [history], model = histories.read(file), links.Model()
    model.reader.load(reader.FOLDER / "reader.onnx")
    tokens, rng = train.encoded(examples(history)), random.Random(0)
    train_linker.train_together(model, [history] * 3, tokens, rng)
    train_linker.train_alone(model, train_linker.readings(model, [history], tokens, rng), rng, epochs=300)
    train_linker.export(model, tmp_path)
    sessions = {path.stem: reader.open_session(path) for path in tmp_path.glob("*.onnx")}
    for module in (reader, linker):
        monkeypatch.setattr(module, "network", sessions.get)
    with Memory(tmp_path / "memory.db", background=False) as memory:
        memory.add([turn.text for turn in history.turns], user="ana")
        memory.consolidate()
        closed = [fact.value for fact in memory.facts(user="ana", history=True) if fact.valid_until]
    assert closed == ["bees"]  # The labels are nonsense, so only this training can have taught them.


def test_every_question_file_is_sound_and_a_fault_is_named(tmp_path):
    assert all(asked for part in questions.FOLDER.iterdir() for _, asked in questions.load(part.name))
    (file := tmp_path / "dev" / "en-mixed" / "01.txt").parent.mkdir(parents=True)
    file.write_text("= 1\nask 9999 what\nunsaid 1 what\n")
    with pytest.raises(ValueError, match=r"(?s)01.txt:2: .* no message of that number.*01.txt:3: unsaid takes -"):
        questions.read(file)


def test_the_question_encoder_learns_what_it_is_shown_and_the_package_runs_it(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from training import train_questions

    history, rng = histories.load("dev")[0], random.Random(0)
    asked = [questions.Question("ask", (2,), "Which planet?"), questions.Question("general", (), "What is my job?")]
    network, known = train_questions.QuestionNetwork(), train_questions.remembered(history, asked)
    train_questions.copy_the_embedder(network, [states for _, states in known.asked], rng)
    train_questions.learn_to_find(network, [known], 200, rng)
    network.export(tmp_path)
    monkeypatch.setattr(question_encoder, "FOLDER", tmp_path)
    (embedder := LocalEmbedder()).load()
    encode = question_encoder.QuestionEncoder(
        embedder._cache(), next(embedder._cache().parent.glob(f"{embedder._cache().name}-questions-?"))
    ).encode
    # The labels are nonsense, so only this training can have taught them.
    assert (known.vectors.numpy() @ encode("Which planet?").answer[:-1]).argmax() == 2
    assert question_encoder.KINDS[encode("What is my job?").kinds.argmax()] == "general"


def test_every_file_of_secrets_is_sound_and_variants_keep_their_marks():
    assert all(secret_samples.load(part) for part in ("questions", "dev", "test"))
    some, rng = [one for one in secret_samples.load("train") if one.marks][::40], random.Random(0)
    values = dict.fromkeys(("password", "token", "pin"), ("swapped",))
    for sample in some:
        varied = secret_samples.varied(sample, values, ["Hello."], rng)
        for old, new in zip(sample.marks, varied.marks, strict=True):
            assert new.stop - new.start == old.stop - old.start or varied.text[new.start : new.stop] == "swapped"


def test_the_tagger_learns_what_it_is_shown_and_the_package_runs_it(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from training import train_tagger

    said = [Sample("The zork is abc123 today.", (Secret(12, 18, "token"),)), Sample("The bus is abc123 today.")]
    monkeypatch.setattr(secret_samples, "load", lambda part: said * 200)
    monkeypatch.setattr(
        train_tagger,
        "ordinary_chat",
        lambda *parts: [Sample(f"{word} pin") for word in map(chr, range(0x4E00, 0x4E80))],
    )
    monkeypatch.setattr(train_tagger, "DRAWN", dict.fromkeys(train_tagger.DRAWN, 5))
    monkeypatch.setattr(tagger, "FOLDER", tmp_path)
    train_tagger.train(epochs=3, seed=0)
    monkeypatch.setattr(tagger, "_networks", tagger._networks.__wrapped__)
    assert [tuple(tagger.read(one.text).secrets()) for one in said] == [one.marks for one in said]


def test_the_weights_for_topics_are_fitted_to_what_is_labelled(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from training import fit_topics

    few = list(fit_topics.load("train"))[:2]
    monkeypatch.setattr(fit_topics, "load", lambda part: few * (part == "train"))
    first, second = fit_topics.fit(list(fit_topics.trials("train", tmp_path / "topics.db")))
    assert first["its_words"] > 0 and set(first) < set(second)
