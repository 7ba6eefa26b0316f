"""Evidence recall against budget, drawn from quality.py's JSON into a PNG beside it. It needs matplotlib."""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

BASELINES = ("BM25", "Chroma", "mem0")


def main():
    path = Path(sys.argv[1])
    results = json.loads(path.read_text())
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for name, values in results["recall"].items():
        if name == "Latewood":
            style = {"label": name, "color": "black", "linewidth": 2.5, "marker": "o", "zorder": 3}
        elif name in BASELINES:
            style = {"label": name, "linestyle": "--", "marker": "s"}
        else:
            style = {"label": f"{name} preset", "linewidth": 1.2, "marker": "o"}
        axes.plot(results["budgets"], values, markersize=4, **style)
    axes.set_xscale("log", base=2)
    axes.set_xticks(results["budgets"], [f"{budget:,}" for budget in results["budgets"]])
    axes.set(xlabel="Budget, tokens", ylabel="Evidence recall", ylim=(0, 1))
    axes.set_title(f"LoCoMo, {results['questions']} questions, no LLM")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path.with_suffix(".png"), dpi=130)


if __name__ == "__main__":
    main()
