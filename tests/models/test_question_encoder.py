import numpy as np
import pytest

from latewood import Memory
from latewood.models import embedder as embedder_module
from latewood.models.embedder import LocalEmbedder, question_encoding
from latewood.models.pieces import Pieces, write_pieces
from latewood.models.question_encoder import KINDS
from training import histories


@pytest.fixture(scope="module")
def embedder():
    return LocalEmbedder()


def test_the_pieces_on_disk_give_the_tokenizers_own_ids(embedder, tmp_path):
    encoder = embedder._loaded()
    write_pieces(embedder._cache() / "tokenizer.json", tmp_path)
    pieces, texts = Pieces(tmp_path), [turn.text for history in histories.load("dev")[::12] for turn in history.turns]
    texts = [text for text in texts if "～" not in text]  # NFKC folds it, and the model's own table does not.
    texts += ["", "ฉันเลี้ยงแมว 𠀀𠀁", "Вчера я купила виолончель", "ｆｕｌｌ　width", "x" * 3000]
    assert [pieces.ids(text, 128) for text in texts] == [encoder._token_ids(text, True) for text in texts]


def test_its_vector_is_near_the_embedders(embedder):
    texts = ["When is my dentist appointment?", "我对什么过敏？", "¿Dónde vive mi hermana?", "Где я работаю?"]
    found = np.array([question_encoding(embedder)(text).vector for text in texts])
    assert (np.einsum("ij,ij->i", found, embedder.embed(texts)) > 0.8).all()


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("what's my dog called", "ask"),
        ("Who wrote Faust?", "general"),
        ("推荐一部电影", "advice"),
        ("dump all you have on me", "everything"),
    ],
)
def test_it_tells_the_kind_of_a_question(embedder, text, kind):
    assert KINDS[question_encoding(embedder)(text).kinds.argmax()] == kind


def test_a_cache_that_cannot_take_its_part_leaves_recall_to_the_whole_embedder(store, monkeypatch):
    def refuse(*_):
        raise PermissionError

    with Memory(store, background=False) as memory:
        memory.add(["My car is a Volvo.", "I love curling."], user="ana")
        memory.consolidate()
    monkeypatch.setattr(embedder_module, "_question_encoders", {})
    monkeypatch.setattr(embedder_module, "_open", lambda *_: None)
    monkeypatch.setattr(embedder_module, "_build", refuse)
    with Memory(store, background=False) as memory:
        assert "Volvo" in memory.recall("Which vehicle is mine?", user="ana").items[0].text
        assert not memory.status().problems
