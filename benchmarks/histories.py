"""Histories of any size, made from real chat, and an embedder that spares embedding them all."""

import random
import zlib
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import numpy as np
from suites import histories

from latewood.extraction.learned import LearnedExtractor
from latewood.models.embedder import LocalEmbedder, question_encoding, token_encoder
from latewood.store import users

START = datetime(1990, 1, 1, 8, tzinfo=UTC)


def sessions_of(data):
    sessions = {}
    for history in histories(data, "locomo"):
        for message in history["messages"]:
            sessions.setdefault((history["user"], message["session"]), []).append(message)
    return list(sessions.values())


def long_history(data, count, start=START):
    """LoCoMo's sessions over and over, four a day. Each repeat gains a word of its own, so no two texts are equal."""
    sessions, made, number = sessions_of(data), 0, 0
    words = random.Random(0)
    while True:
        for turn, message in enumerate(sessions[number % len(sessions)]):
            if made == count:
                return
            made += 1
            mark = f" ~{words.getrandbits(20):x}" * (number >= len(sessions))
            at = start + timedelta(days=number // 4, hours=3 * (number % 4), minutes=turn)
            yield {"session": str(number), "name": message["name"], "content": message["content"] + mark, "at": at}
        number += 1


class Reusing:
    """The default embedder. A repeat gets its original's real vector plus noise, at a cosine of about 0.85.

    Questions are always embedded for real.
    """

    def __init__(self):
        self._real = LocalEmbedder()
        self.name = self._real.name
        self._encode_tokens = token_encoder(self._real)
        self._encode_question = question_encoding(self._real)
        self._known = {}

    def embed(self, texts, *, query=False):
        if query:
            return self._real.embed(texts, query=True)
        originals = [text.partition(" ~")[0] for text in texts]
        if new := [text for text in dict.fromkeys(originals) if text not in self._known]:
            self._known.update(zip(new, self._real.embed(new), strict=True))
        vectors = np.array([self._known[text] for text in originals])
        noise = np.random.default_rng(zlib.crc32(texts[0].encode())).standard_normal(vectors.shape, np.float32)
        vectors += 0.03 * noise * np.array([[" ~" in text] for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def fill(memory, user, messages):
    """Add and consolidate in batches, as an import does.

    To save time, a repeat reuses its original's facts, sketches and mood, and is not linked. Past 100,000 messages no
    summaries are made.
    """
    batch = []
    for message in messages:
        batch.append(message)
        if len(batch) == 5000:
            memory.add(batch, user=user)
            batch = []
    memory.add(batch, user=user)
    read, known, first_said, repeats = LearnedExtractor.extract, {}, {}, []

    def read_once(extractor, window):
        originals = {seq: message.content.partition(" ~")[0] for seq, message in window.new.items()}
        new = {seq: window.new[seq] for seq in originals if originals[seq] not in known}
        found = read(extractor, replace(window, new=new, previous={seq: window.previous[seq] for seq in new}))
        known.update((originals[seq], proposal) for seq, proposal in found.items())
        first_said.update((originals[seq], seq) for seq in found)
        repeats.extend((seq, first_said[original]) for seq, original in originals.items() if seq not in found)
        return {seq: known[original] for seq, original in originals.items()}

    is_huge = memory.status(user=user).messages > 100_000
    with patch.object(LearnedExtractor, "extract", read_once):
        memory.consolidate(user=user, at=START if is_huge else None)
    with memory._engine.database.write() as sql:
        copy = "SELECT user_key, ?, state, clauses FROM sketches WHERE user_key = ? AND seq = ?"
        key = users.find(sql, user).key
        rows = [(seq, key, original) for seq, original in set(repeats)]
        sql.executemany(f"INSERT INTO sketches (user_key, seq, state, clauses) {copy}", sorted(rows))
