"""mem0 or Chroma in the peers' environment, timing its own calls. It speaks JSON lines with peers.py.

Neither has an LLM. Each vector comes over the pipe from Latewood's embedder, and the wait is on the peer's clock.
"""

import base64
import json
import os
import sys
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

WIDTH = 384


class Pipe:
    def __init__(self):
        self._out = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # What the libraries print must stay out of the replies.

    def send(self, **fields):
        print(json.dumps(fields), file=self._out, flush=True)

    def embed(self, text, memory_action=None):
        self.send(embed=text, query=memory_action == "search")
        return np.frombuffer(base64.b64decode(json.loads(sys.stdin.readline())), np.float32).tolist()

    def embed_batch(self, texts, memory_action=None):
        return [self.embed(text, memory_action) for text in texts]


class Mem0:
    def __init__(self, folder, embedder):
        import spacy
        from fastembed import SparseTextEmbedding
        from mem0 import Memory
        from mem0.utils.spacy_models import get_nlp_full, get_nlp_lemma
        from spacy.lang.en.stop_words import STOP_WORDS

        # Without spaCy's model or BM25, mem0 would carry on as a lesser system.
        if not (spacy.util.is_package("en_core_web_sm") and get_nlp_full() and get_nlp_lemma()):
            sys.exit("mem0 needs spaCy's en_core_web_sm in the peers' environment.")
        (folder / "english.txt").write_text("\n".join(sorted(STOP_WORDS)), encoding="utf-8")
        unused = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9/v1"}}
        store = {"path": str(folder / "qdrant"), "embedding_model_dims": WIDTH}
        self._memory = Memory.from_config(
            {
                "llm": unused,
                "embedder": unused,
                "vector_store": {"provider": "qdrant", "config": store},
                "history_db_path": str(folder / "history.db"),
            }
        )
        self._memory.embedding_model = embedder
        self._store = self._memory.vector_store
        self._store._bm25_encoder = SparseTextEmbedding("Qdrant/bm25", specific_model_path=str(folder))

    def count(self):
        return self._store.client.count(self._store.collection_name).count

    def add(self, number, text):
        self._memory.add(text, user_id="u", metadata={"number": number}, infer=False)

    def load(self, first, texts):
        """mem0's own `add` makes every record. They are inserted in one batch, less the log that search never reads."""
        with patch.object(self._store, "insert") as insert, patch.object(self._memory.db, "add_history"):
            for number, text in enumerate(texts, first):
                self.add(number, text)
        records = [call.kwargs for call in insert.call_args_list]
        self._store.insert(**{name: [record[name][0] for record in records] for name in records[0]})
        longest = max((record["payloads"][0]["text_lemmatized"] for record in records), key=len)
        if not self._store.keyword_search(longest):
            sys.exit("mem0's BM25 finds nothing.")

    def search(self, question, count):
        found = self._memory.search(question, filters={"user_id": "u"}, top_k=count)
        return [result["metadata"]["number"] for result in found["results"]]

    def close(self):
        self._store.client.close()


class Chroma:
    def __init__(self, folder, embedder):
        import chromadb

        self._embed = embedder.embed
        self._collection = chromadb.PersistentClient(folder).get_or_create_collection(
            "chat", embedding_function=None, metadata={"hnsw:space": "cosine"}
        )

    def count(self):
        return self._collection.count()

    def load(self, first, texts):
        ids = [str(number) for number in range(first, first + len(texts))]
        self._collection.add(ids, embeddings=[self._embed(text) for text in texts], documents=texts)

    def search(self, question, count):
        found = self._collection.query([self._embed(question, "search")], n_results=count)
        return [int(id_) for id_ in found["ids"][0]]

    def close(self):
        """Chroma has written everything by the time a call returns."""


def main():
    name, folder = sys.argv[1:]
    pipe = Pipe()
    peer = {"mem0": Mem0, "Chroma": Chroma}[name](Path(folder), pipe)
    while line := sys.stdin.readline():
        method, *args = json.loads(line)
        start = time.perf_counter()
        result = getattr(peer, method)(*args)
        pipe.send(result=result, ms=(time.perf_counter() - start) * 1000)
    peer.close()


if __name__ == "__main__":
    main()
