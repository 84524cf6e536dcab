"""Writes BERT layers as int8 ONNX graphs.

    python -m contrib.training.reader.graphs

writes the stock model's files, which training never changes. A graph reads one text, with no batch and no
padding, so that a result cannot depend on other texts.
"""

import shutil
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
FOLDER = Path(__file__).parents[3] / "adapters/heedful_adapters/encoders/minilm"
WIDTH, HEADS = 384, 12
TRUNK, TOP = (0, 1, 2), (3, 4, 5)


def stock_weights():
    return load_file(hf_hub_download(MODEL, "model.safetensors"))


class Graph:
    """A graph that is being built from *weights*, which have BERT's names. Methods return a value's name."""

    def __init__(self, weights):
        self._weights = weights
        self._nodes, self._constants = [], []

    def constant(self, array):
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(array), name))
        return name

    def op(self, kind, *inputs, **attributes):
        name = f"v{len(self._nodes)}"
        # Older runtimes refuse a graph after they have fused nodes that have no names.
        self._nodes.append(helper.make_node(kind, inputs, [name], f"{kind} {name}", **attributes))
        return name

    def lookup(self, table, rows):
        """The *rows* of a table that is stored in int8, with a scale for each row."""
        scales = np.abs(table).max(axis=1, keepdims=True) / 127
        codes = self.op("Gather", self.constant(np.round(table / scales).astype(np.int8)), rows)
        codes = self.op("Cast", codes, to=TensorProto.FLOAT)
        return self.op("Mul", codes, self.op("Gather", self.constant(scales), rows))

    def linear(self, x, *names):
        """The named linear layers of *x*, side by side."""
        weight = np.concatenate([self._weights[f"{name}.weight"] for name in names]).T
        bias = np.concatenate([self._weights[f"{name}.bias"] for name in names])
        # Without VNNI, a processor adds two products in 16 bits. Weights within 64 cannot overflow that.
        scales = np.abs(weight).max(axis=0) / 64
        codes = np.round(weight / scales).astype(np.int8)
        # A few tokens have huge values, so each token is scaled alone before it is rounded.
        sizes = self.op("ReduceMax", self.op("Abs", x), axes=[1])
        x, constants = self.op("Div", x, sizes), (self.constant(codes), self.constant(scales))
        x = self.op("DynamicQuantizeMatMul", x, *constants, domain="com.microsoft")
        return self.op("Add", self.op("Mul", x, sizes), self.constant(bias))

    def norm(self, x, name):
        scale, bias = (self.constant(self._weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, bias, epsilon=1e-12)

    def layer(self, x, number, beside=None):
        """One layer. The tokens of *x* also attend to those *beside* them, which stay as they are."""
        at = f"encoder.layer.{number}"
        names = [f"{at}.attention.self.{part}" for part in ("query", "key", "value")]
        if beside is None:
            mixed = self.op("Reshape", self.linear(x, *names), self.constant([-1, 3, HEADS, WIDTH // HEADS]))
            parts = (self.op("Gather", mixed, self.constant(part), axis=1) for part in range(3))
        else:
            seen, shape = self.op("Concat", x, beside, axis=0), self.constant([-1, HEADS, WIDTH // HEADS])
            parts = (
                self.op("Reshape", self.linear(*each), shape)
                for each in zip((x, seen, seen), names, strict=True)
            )
        orders = (1, 0, 2), (1, 2, 0), (1, 0, 2)
        query, key, value = (
            self.op("Transpose", part, perm=order) for part, order in zip(parts, orders, strict=True)
        )
        scores = self.op("FusedMatMul", query, key, alpha=(WIDTH // HEADS) ** -0.5, domain="com.microsoft")
        heard = self.op("Transpose", self.op("MatMul", self.op("Softmax", scores), value), perm=(1, 0, 2))
        heard = self.op("Reshape", heard, self.constant([-1, WIDTH]))
        x = self.op("Add", x, self.linear(heard, f"{at}.attention.output.dense"))
        x = self.norm(x, f"{at}.attention.output.LayerNorm")
        inner = self.op("Gelu", self.linear(x, f"{at}.intermediate.dense"), domain="com.microsoft")
        x = self.op("Add", x, self.linear(inner, f"{at}.output.dense"))
        return self.norm(x, f"{at}.output.LayerNorm")

    def save(self, path, inputs, output):
        """*inputs* gives each input's name and type."""
        graph = helper.make_graph(
            self._nodes,
            path.stem,
            [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=sets, ir_version=8), path)


def write_trunk(weights):
    graph = Graph(weights)
    places = weights["embeddings.position_embeddings.weight"][:256]
    places = graph.constant(places + weights["embeddings.token_type_embeddings.weight"][0])
    places = graph.op("Slice", places, graph.constant([0]), graph.op("Shape", "ids"))
    words = graph.lookup(weights["embeddings.word_embeddings.weight"], "ids")
    x = graph.norm(graph.op("Add", words, places), "embeddings.LayerNorm")
    for number in TRUNK:
        x = graph.layer(x, number)
    graph.save(FOLDER / "trunk.onnx", {"ids": TensorProto.INT64}, x)


def write_vectors(weights):
    graph, x = Graph(weights), "states"
    for number in TOP:
        x = graph.layer(x, number)
    x = graph.op("LpNormalization", graph.op("ReduceMean", x, axes=[0], keepdims=0))
    graph.save(FOLDER / "vectors.onnx", {"states": TensorProto.FLOAT}, x)


def write_tagger(weights, choices):
    """*choices* are the ranges of the labels of which exactly one holds. The rest hold each for itself."""
    graph = Graph(weights)
    states = graph.op(
        "Add", "states", graph.op("Gather", graph.constant(weights["segments.weight"]), "segments")
    )
    length = graph.op("Shape", "shapes")
    x = graph.op("Slice", states, graph.constant([0]), length)
    beside = graph.op("Slice", states, length, graph.op("Shape", "segments"))
    x = graph.op("Add", x, graph.op("Gather", graph.constant(weights["shapes.weight"]), "shapes"))
    for number in TOP:
        x = graph.layer(x, number, beside)
    x = graph.op(
        "Gemm", x, *(graph.constant(weights[f"head.{part}"]) for part in ("weight", "bias")), transB=1
    )
    parts = [("Softmax", each.start, each.stop) for each in choices]
    parts.append(("Sigmoid", choices[-1].stop, len(weights["head.bias"])))
    chances = [
        graph.op(kind, graph.op("Slice", x, *(graph.constant([each]) for each in (start, stop, 1))))
        for kind, start, stop in parts
    ]
    inputs = {"states": TensorProto.FLOAT, "segments": TensorProto.INT64, "shapes": TensorProto.INT64}
    graph.save(FOLDER / "tagger.onnx", inputs, graph.op("Concat", *chances, axis=1))


if __name__ == "__main__":
    write_trunk(stock_weights())
    write_vectors(stock_weights())
    shutil.copyfile(hf_hub_download(MODEL, "vocab.txt"), FOLDER / "vocab.txt")
