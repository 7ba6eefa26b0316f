"""The reader's network: two transformer layers, begun from the embedder's own, under one linear layer of heads."""

import warnings
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from onnxruntime.quantization import quantize_dynamic
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

from latewood.extraction.learned.heads import POINTER, WIDTH
from latewood.extraction.learned.tokens import LAYERS, MARKS
from latewood.models.checkpoint import SAFETENSORS, on_hub
from latewood.models.embedder import DEFAULT_MODEL

Axes = dict[str, dict[int, str]]  # of each input or output, those whose length varies

HIDDEN, HEADS, DEPTH = 384, 12, 2
_DROPOUT = 0.1
_SOURCES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "mixed": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "done": "output.LayerNorm",
}


class Layer(nn.Module):
    """A BERT layer that also attends to shown tokens. Those are not updated, which makes them six times cheaper."""

    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(HIDDEN, HIDDEN) for _ in range(4))
        self.widen, self.narrow = nn.Linear(HIDDEN, 4 * HIDDEN), nn.Linear(4 * HIDDEN, HIDDEN)
        self.mixed, self.done = nn.LayerNorm(HIDDEN), nn.LayerNorm(HIDDEN)
        self.drop = nn.Dropout(dropout)

    def forward(self, read: Tensor, shown: Tensor, mask: Tensor | None) -> Tensor:
        every = torch.cat([shown, read], 1)
        parts = (self.query(read), self.key(every), self.value(every))
        query, key, value = (part.reshape(part.shape[0], -1, HEADS, HIDDEN // HEADS).transpose(1, 2) for part in parts)
        attended = functional.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).flatten(2)
        read = self.mixed(read + self.drop(self.mix(attended)))
        return self.done(read + self.drop(self.narrow(functional.gelu(self.widen(read)))))


def layer_of_the_embedder(number: int, dropout: float = _DROPOUT) -> Layer:
    """A copy to train. They are counted from 0."""
    layer = Layer(dropout)
    with safe_open(on_hub(DEFAULT_MODEL).path(SAFETENSORS), "pt") as weights:
        names = (name.split(".") for name in layer.state_dict())
        found = {f"{a}.{b}": weights.get_tensor(f"encoder.layer.{number}.{_SOURCES[a]}.{b}") for a, b in names}
    layer.load_state_dict(found)
    return layer


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.deeper = nn.Linear(HIDDEN * (len(LAYERS) - 1), HIDDEN)
        self.marks = nn.Embedding(sum(MARKS), HIDDEN)
        self.register_buffer("offsets", torch.tensor([sum(MARKS[:mark]) for mark in range(len(MARKS))]))
        self.layers = nn.ModuleList(layer_of_the_embedder(LAYERS[0] + number) for number in range(DEPTH))
        self.heads = nn.Linear(HIDDEN, WIDTH)
        self.keys = nn.Sequential(nn.Linear(HIDDEN, 4 * POINTER), nn.GELU(), nn.Linear(4 * POINTER, 2 * POINTER))
        self.drop = nn.Dropout(_DROPOUT)
        for new in (self.deeper.weight, self.deeper.bias, self.marks.weight):
            nn.init.zeros_(new)

    def forward(
        self, states: Tensor, marks: Tensor, first: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The heads' scores for the tokens from `first` on, every token's keys for the pointer, and the last layer."""
        every = states[..., :HIDDEN] + self.deeper(states[..., HIDDEN:]) + self.marks(marks + self.offsets).sum(2)
        every = self.drop(every)
        shown, read = every[:, :first], every[:, first:]
        for layer in self.layers:
            read = layer(read, shown, mask)
        return self.heads(read), self.keys(torch.cat([shown, read], 1)), read

    def export(self, file: Path) -> None:
        sample = (torch.zeros(1, 5, HIDDEN * len(LAYERS)), torch.zeros(1, 5, len(MARKS)).long(), torch.tensor(2))
        inputs = {"states": {1: "tokens"}, "marks": {1: "tokens"}, "first": {}}
        export(self, sample, file, inputs, {"scores": {1: "read"}, "keys": {1: "tokens"}, "hidden": {1: "read"}})

    @torch.no_grad()
    def load(self, file: Path) -> None:
        """From an exported file, which names each matrix only by the step that uses it."""
        graph = onnx.load(file).graph
        stored = {one.name: torch.tensor(numpy_helper.to_array(one)) for one in graph.initializer}
        for step in (step for step in graph.node if step.op_type == "MatMulInteger"):
            name, matrix = step.name.split("/")[-3:-1], step.input[1].removesuffix("_quantized")
            name = ".".join(name).removeprefix(".").replace("keys.keys", "keys")
            stored[f"{name}.weight"] = (stored[step.input[1]] * stored[f"{matrix}_scale"]).T
        self.load_state_dict({name: stored[name] for name in self.state_dict()})


def export(
    network: nn.Module, sample: tuple[Tensor, ...], file: Path, inputs: Axes, outputs: Axes, *, in_int8: bool = True
) -> None:
    """In int8 the weights' range is reduced, as the embedder's is, for processors without VNNI."""
    names = {"input_names": list(inputs), "output_names": list(outputs), "dynamic_axes": inputs | outputs}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network.eval(), sample, file, opset_version=17, dynamo=False, **names)
    if in_int8:
        quantize_dynamic(file, file, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
