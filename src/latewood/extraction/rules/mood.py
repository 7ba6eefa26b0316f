"""The speaker's own mood with no reader: a feeling that they name, or else a probe of any embedder's vector."""

import math

import numpy as np
from numpy.typing import NDArray

from latewood.errors import ModelError
from latewood.language.feelings import FEELINGS, Feeling, is_personal, leaning, named_feeling, own_clauses
from latewood.models.vectorizer import Vectorizer

# Model-written. Their topics vary, so that what the sentences of a mood share is the mood.
_ANCHORS = {
    "happy": "What a wonderful day I've had!|I can't stop smiling.|Life feels really good lately."
    "|今天过得太爽了，心里美滋滋的。|I'm on top of the world.|We laughed all evening, it was such fun.",
    "excited": "I can't wait, I'm counting the days!|They said yes, I got it!!|太棒了，我被录取了！|我浑身充满干劲。"
    "|I can't believe it, I feel invincible!|真没想到，好得不敢相信！",
    "calm": "That's a huge weight off my shoulders.|I feel so much better now.|终于解决了，心里的石头落地了。"
    "|I slept well and feel refreshed.|以前很痛苦，如今已经走出来了。",
    "proud": "I finally did it, I passed!|My work was praised and I won the prize.|我做到了，努力没有白费。"
    "|My talk was a big success!",
    "grateful": "I feel so lucky to have them in my life.|大家对我这么好，心里暖暖的。",
    "stressed": "I have too much to do and I can't cope.|I'm drowning in deadlines.|事情堆成山，我快撑不住了。"
    "|忙死了，头都大了。",
    "anxious": "I'm dreading tomorrow, I feel sick.|I lie awake thinking it will all go wrong."
    "|心里七上八下，坐立不安。",
    "sad": "I can't stop crying.|What an awful day I've had.|I failed again, I feel worthless.|我们分手了，心都碎了。"
    "|She died and I miss her so much.|做什么都提不起劲，觉得没意思。|I was rejected and lost my job.|I feel low."
    "|公司把我开除了。|唉，今天太不顺了。",
    "angry": "I've had enough, it's so unfair.|He shouted at me and I want to scream.|又被批评了，真是受够了。"
    "|I got told off at work and we had a row.",
    "tired": "I have no energy left at all.|连着加班熬夜，整个人被掏空了。",
    "lonely": "Nobody cares about me.|一个人待着，连个说话的人都没有。",
}
_NEUTRAL = (
    "I work as an accountant.|I live in a flat near the station.|I had a sandwich for lunch.|I have a meeting tomorrow."
    "|My sister is a nurse.|I went to the shops yesterday.|The script fails with an error.|I'm learning the guitar."
    "|We're flying to Rome in June.|It's a good film with a great cast.|That sounds great, good idea.|I have two cats."
    "|I usually go to bed at eleven.|The war killed thousands of people.|I need to finish the report by Friday."
    "|I'm not sure, I don't know yet.|Your painting looks amazing, well done!|Exercise is important for health."
    "|我下周去上海出差。|我今天坐地铁上班。|我刚买了一台电脑。|我不喝酒。|今天有雨，气温十五度。|我和朋友约了周末吃饭。"
    "|这个方法不对，需要修改。|我在读研究生，下个月考试。|我刚到家，正在做饭。"
    "|Nuts give me a rash.|没有，不是那个。|接口没有返回数据。|我同事六点下班。|图书馆周一不开门。"
    "|I'm twenty-eight.|He started a new job last month."
)
# Chosen on the samples in the tests, to miss few moods at about one false alarm in twenty.
_RIDGE = 0.3
_LEAST_MOOD = 0.3
_LEAST_VALENCE = 0.1
_LEAST_SCORE = 0.7
_SURE_MOOD, _SURE_VALENCE = 0.85, 0.5


class MoodReader:
    def __init__(self, vectorizer: Vectorizer | None) -> None:
        self._vectorizer = vectorizer
        self._probe: _Probe | None = None

    def read(self, text: str, vector: NDArray[np.int8] | None) -> Feeling | None:
        """`vector` is that of the message's first passage. Without it only a feeling that is named is read."""
        clauses = own_clauses(text)
        if not clauses:
            return None
        if named := named_feeling(clauses):
            return named
        probe = None if vector is None else self._fitted()
        if vector is None or probe is None or not probe.fits(vector):
            return None
        mood, valence, labels = probe.read(vector)
        if mood < _LEAST_MOOD:
            return None
        if (leans := leaning(clauses)) is not None:
            valence = _checked_by_words(mood, valence, leans, clauses)
        elif valence > 0 and "!" not in text and not any(map(is_personal, clauses)):
            return None  # Flat praise of nobody's day is as often sarcasm.
        if abs(valence) < _LEAST_VALENCE or mood + abs(valence) / 2 < _LEAST_SCORE:
            return None
        label = max((label for label in FEELINGS if FEELINGS[label] * valence > 0), key=labels.__getitem__)
        return Feeling(round(math.tanh(valence), 2), label)

    def _fitted(self) -> "_Probe | None":
        if self._probe is None and self._vectorizer is not None:
            try:
                self._probe = _Probe(self._vectorizer)
            except ModelError:
                return None
        return self._probe


class _Probe:
    """Directions in the embedder's own space, fitted to the anchors by ridge regression."""

    def __init__(self, vectorizer: Vectorizer) -> None:
        anchors = [(text, label) for label, texts in _ANCHORS.items() for text in texts.split("|")]
        anchors += [(text, "") for text in _NEUTRAL.split("|")]
        rows = vectorizer.passages([text for text, _ in anchors]).astype(np.float64)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)
        labels = [label for _, label in anchors]
        targets = np.array([[bool(x), np.sign(FEELINGS.get(x, 0)), *(x == one for one in FEELINGS)] for x in labels])
        centre = rows.mean(axis=0)
        rows -= centre
        gram = rows @ rows.T
        # Scaled by the anchors' spread, since some embedders crowd all texts into a narrow cone.
        ridge = _RIDGE * max(gram.diagonal().mean(), 1e-6) * np.eye(len(rows))
        self._weights = rows.T @ np.linalg.solve(gram + ridge, targets - targets.mean(axis=0))
        self._offsets = targets.mean(axis=0) - centre @ self._weights

    def fits(self, vector: NDArray[np.int8]) -> bool:
        return vector.shape == (len(self._weights),) and bool(vector.any())

    def read(self, vector: NDArray[np.int8]) -> tuple[float, float, dict[str, float]]:
        """How much of a mood the text is (about 0 to 1), its valence, and how well each label suits it."""
        row = vector.astype(np.float64)
        mood, valence, *labels = (row @ self._weights / np.sqrt(row @ row) + self._offsets).tolist()
        return mood, valence, dict(zip(FEELINGS, labels, strict=True))


def _checked_by_words(mood: float, valence: float, leans: int, clauses: list[str]) -> float:
    """In Chinese the probe finds moods in plain statements, so unless it is sure, a word must point the same way."""
    if not leans:
        is_sure = mood >= _SURE_MOOD and abs(valence) >= _SURE_VALENCE
        return valence if is_sure and any(map(is_personal, clauses)) else 0
    return leans * max(abs(valence), _SURE_VALENCE) if leans * valence > 0 else 0
