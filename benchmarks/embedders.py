"""What each embedding model costs on one core, as a Markdown table. Each runs in a fresh process."""

import subprocess
import sys
from statistics import median

from resident import peak_megabytes
from timing import arguments, chat_of_600, milliseconds, use_one_core

from latewood.models.embedder import DEFAULT_MODEL, LocalEmbedder

MODELS = (DEFAULT_MODEL, "all-MiniLM-L6-v2", "intfloat/e5-small-v2", "Xenova/all-MiniLM-L6-v2")


def measure(model, messages, questions):
    embedder, texts = LocalEmbedder(model), [message["content"] for message in messages[:200]]
    load = milliseconds(embedder.load) / 1000
    query = median(milliseconds(embedder.embed, [question], query=True) for question in questions[:100])
    rate = 1000 * len(texts) / milliseconds(embedder.embed, texts)
    print(f"| `{model}` | {load:.1f} s | {query:.1f} ms | {rate:.0f} | {peak_megabytes():.0f} MB |")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--model", help="only this one, in this process")
    args = parser.parse_args()
    use_one_core()
    if args.model:
        measure(args.model, *chat_of_600(args.data))
        return
    print("| Model | Load | Query | Turns/s | Peak memory |\n|---|---|---|---|---|", flush=True)
    for model in MODELS:
        LocalEmbedder(model).load()  # The download and the conversion stay off the clock.
        subprocess.run([sys.executable, __file__, args.data, "--model", model], check=True)


if __name__ == "__main__":
    main()
