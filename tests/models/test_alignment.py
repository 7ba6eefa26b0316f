import pytest

from latewood.models.embedder import LocalEmbedder, token_encoder


@pytest.mark.parametrize(
    "text", ["I live in  Tromsø.\nReally", "我每天吃５０ mg，真的", "ﬁve ½ cups", "a 🦩🦩 b", "cafe\u0301 au lait"]
)
def test_tokens_stand_in_order_and_cover_the_words(text):
    embedder = LocalEmbedder()
    encoding = token_encoder(embedder)(text, (6, 12))
    starts = encoding.spans[:, 0].tolist()
    assert starts == sorted(starts) and encoding.states.shape == (len(starts), 768)
    covered = {place for start, stop in encoding.spans.tolist() for place in range(start, stop)}
    assert covered >= {place for place, letter in enumerate(text) if letter.isalnum()}
    assert encoding.vector.tolist() == embedder.embed([text])[0].tolist()
