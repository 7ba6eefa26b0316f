"""Turns a BERT checkpoint into an int8 ONNX graph and an int8 word table, without PyTorch."""

import json
import math
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]

# Without VNNI, x86 sums pairs of uint8 * int8 products in 16 bits, which full-range weights overflow.
_WEIGHT_RANGE = 63
_WORDS = "embeddings.word_embeddings.weight"


class _Tensors:
    """Reads a safetensors file piece by piece: mapping it would add its whole size to the process."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as stream:
            size = int.from_bytes(stream.read(8), "little")
            if size > path.stat().st_size:
                raise ValueError(f"{path} is not a safetensors file")
            header = json.loads(stream.read(size))
        self._start = 8 + size
        self.claims = {name.removeprefix("bert."): entry for name, entry in header.items()}

    def read(self, name: str, first_row: int = 0, rows: int | None = None) -> Floats:
        entry = self.claims[name]
        height, *rest = entry["shape"]
        rows = min(rows or height, height - first_row)
        dtype = np.dtype({"F32": "<f4", "F16": "<f2", "BF16": "<u2"}[entry["dtype"]])
        offset = self._start + entry["data_offsets"][0] + first_row * math.prod(rest) * dtype.itemsize
        values = np.fromfile(self._path, dtype, rows * math.prod(rest), offset=offset)
        if entry["dtype"] == "BF16":
            values = (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32, copy=False).reshape(rows, *rest)


class _Graph:
    """Collects ONNX nodes. Each method returns the name of its result."""

    def __init__(self, tensors: _Tensors, config: dict[str, Any]) -> None:
        self.tensors = tensors
        self.config = config
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, kind: str, *inputs: str | NDArray[Any], domain: str = "com.microsoft", **more: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **more))
        return output

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name

    def dense(self, source: str, name: str) -> str:
        weights, scales = _quantise(self.tensors.read(f"{name}.weight"), _WEIGHT_RANGE)
        bias = self.tensors.read(f"{name}.bias")
        return self.node("DynamicQuantizeMatMul", source, weights.T, scales, "", bias)

    def levelled_dense(self, source: str, name: str) -> str:
        """Scales each token down first, or one token's outlier would cost the others their precision."""
        weights, scales = _quantise(self.tensors.read(f"{name}.weight"), _WEIGHT_RANGE)
        peaks = self.node("ReduceMax", source, domain="", axes=[2])
        peaks = self.node("Max", peaks, np.ones(1, np.float32), domain="")
        levelled = self.node("Div", source, peaks, domain="")
        product = self.node("DynamicQuantizeMatMul", levelled, weights.T, scales)
        restored = self.node("Mul", product, peaks, domain="")
        return self.node("Add", restored, self.tensors.read(f"{name}.bias"), domain="")

    def add_and_normalise(self, source: str, skip: str, name: str) -> str:
        gain, bias = (self.tensors.read(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.node("SkipLayerNormalization", source, skip, gain, bias, epsilon=epsilon)

    def attention(self, source: str, name: str) -> str:
        parts = [self.dense(source, f"{name}.{part}") for part in ("query", "key", "value")]
        return self.node("MultiHeadAttention", *parts, num_heads=self.config["num_attention_heads"])

    def layer(self, source: str, name: str) -> str:
        attended = self.attention(source, f"{name}.attention.self")
        attended = self.dense(attended, f"{name}.attention.output.dense")
        source = self.add_and_normalise(attended, source, f"{name}.attention.output")
        wide = self.node("Gelu", self.dense(source, f"{name}.intermediate.dense"))
        narrow = self.levelled_dense(wide, f"{name}.output.dense")
        return self.add_and_normalise(narrow, source, f"{name}.output")


def convert(weights: Path, config: dict[str, Any], graph_file: Path, words_file: Path) -> None:
    """The graph takes one text's rows of the word table, so it needs no padding and no mask."""
    tensors = _Tensors(weights)
    _write_words(tensors, words_file)
    graph = _Graph(tensors, config)
    positions = tensors.read("embeddings.position_embeddings.weight")
    positions += tensors.read("embeddings.token_type_embeddings.weight")[0]
    length = graph.node("Shape", "words", domain="", start=1, end=2)
    zero, one = np.zeros(1, np.int64), np.ones(1, np.int64)
    placed = graph.node("Slice", positions[None], zero, length, one, domain="")
    hidden = graph.add_and_normalise("words", placed, "embeddings")
    for index in range(config["num_hidden_layers"]):
        hidden = graph.layer(hidden, f"encoder.layer.{index}")

    shape: list[int | str] = [1, "tokens", positions.shape[1]]
    words, output = (helper.make_tensor_value_info(n, TensorProto.FLOAT, shape) for n in ("words", hidden))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", [words], [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,  # The onnx package's own default can be newer than the runtime reads.
    )
    graph_file.write_bytes(with_layers(model.SerializeToString()))


def with_layers(graph: bytes) -> bytes:
    """The same graph, whose first output is followed by those of its layers, from the first."""
    model = ModelProto.FromString(graph)
    norms = [node.output[0] for node in model.graph.node if node.op_type == "SkipLayerNormalization"]
    # The embeddings are normalised once, and each layer twice.
    model.graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in norms[2:-1:2])
    return bytes(model.SerializeToString())


def first_layers(graph: bytes, count: int) -> bytes:
    """The start of a graph, whose one output is that of the last layer that it keeps."""
    model = ModelProto.FromString(graph)
    nodes, constants = model.graph.node, model.graph.initializer
    last = [place for place, node in enumerate(nodes) if node.op_type == "SkipLayerNormalization"][2 * count]
    del nodes[last + 1 :], model.graph.output[:]
    used = {name for node in nodes for name in node.input}
    del constants[sum(constant.name in used for constant in constants) :]  # They are in order of use.
    model.graph.output.append(helper.make_tensor_value_info(nodes[last].output[0], TensorProto.FLOAT, None))
    plain = [one for node in nodes for one in _unfused(node)]
    del nodes[:]
    nodes.extend(plain)
    return bytes(model.SerializeToString())


def _unfused(node: Any) -> list[Any]:
    """On a short text, the runtime adds and normalises faster in two steps than in its fused one."""
    if node.op_type != "SkipLayerNormalization":
        return [copy(node)]
    total, [epsilon] = f"{node.output[0]}_sum", node.attribute
    normalise = helper.make_node("LayerNormalization", [total, *node.input[2:]], node.output, epsilon=epsilon.f)
    return [helper.make_node("Add", node.input[:2], [total]), normalise]


def _write_words(tensors: _Tensors, file: Path) -> None:
    """The table stays out of the graph so that it can be mapped, and only words in use take up memory."""
    height, width = tensors.claims[_WORDS]["shape"]
    table = np.empty(height, [("scale", "<f4"), ("values", "i1", width)])
    for start in range(0, height, 4096):
        rows = table[start : start + 4096]
        rows["values"], rows["scale"] = _quantise(tensors.read(_WORDS, start, 4096), 127)
    np.save(file, table)


def _quantise(rows: Floats, limit: int) -> tuple[NDArray[np.int8], Floats]:
    scales = np.maximum(np.abs(rows).max(axis=1), np.float32(1e-12)) / np.float32(limit)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales
