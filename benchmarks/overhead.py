"""What `recall` and `add` cost beside the embedder and the disk, for a 600-message user on one core."""

import os
import tempfile
from pathlib import Path

from timing import arguments, chat_of_600, medians, use_one_core

from latewood import Memory
from latewood.models.embedder import LocalEmbedder, question_encoding


def main():
    messages, questions = chat_of_600(arguments(__doc__).parse_args().data)
    use_one_core()
    embedder = LocalEmbedder()
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder, "bench.db"), background=False) as memory:
        memory.add(messages, user="u")
        memory.consolidate()
        actions = [lambda q: memory.recall(q, user="u"), question_encoding(embedder), lambda q: embedder.embed([q])]
        recall, encode, embed = medians(actions, questions * 2)
        print(f"recall {recall:.2f} ms; the question encoder {encode:.2f} ms; the whole embedder {embed:.2f} ms")

        with Path(folder, "probe").open("wb", buffering=0) as probe:
            actions = [
                lambda text: memory.add(text, user="u"),
                lambda text: embedder.embed([text]),
                lambda text: (probe.write(text.encode()), os.fsync(probe.fileno())),
            ]
            add, embed, fsync = medians(actions, [message["content"] for message in messages[:200]])
        print(f"add {add:.2f} ms; embedding the message {embed:.2f} ms; fsync {fsync:.2f} ms")


if __name__ == "__main__":
    main()
