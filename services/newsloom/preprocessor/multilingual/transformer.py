"""The encoder's BERT network on ONNX Runtime, built from its published weights.

Its large matrices are rounded to whole numbers as it loads, which makes it several times as fast.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import orjson
from numpy.typing import NDArray
from onnx import TensorProto, helper

WIDTH, HEADS, LAYERS, EPSILON = 384, 12, 12, 1e-12
# Seven bits, since with eight the sums overflow on processors that lack VNNI.
LARGEST_WEIGHT = 63
CONTRIB = "com.microsoft"

Weights = dict[str, NDArray[Any]]


class Transformer:
    def __init__(self, safetensors: Path) -> None:
        weights = _mapped(safetensors)
        self._pieces = weights["embeddings.word_embeddings.weight"]
        self._places = (
            weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            _Graph(weights).model(), options, ["CPUExecutionProvider"]
        )

    def mean_output(self, ids: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        """For texts of one length. Those of one call are rounded alike, so each sways the rest."""
        pieces = self._pieces[np.asarray(ids)]
        places = self._places[None, : pieces.shape[1]]
        outputs = self._session.run(None, {"pieces": pieces, "places": places})
        means: NDArray[np.float32] = outputs[0].mean(1)
        return means


def _mapped(path: Path) -> Weights:
    """Mapped and not read, since four fifths of the file are pieces that may never be needed."""
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name: data[start:][slice(*tensor["data_offsets"])].view("<f4").reshape(tensor["shape"])
        for name, tensor in orjson.loads(data[8:start].data).items()
        if tensor.get("dtype") == "F32"
    }


class _Graph:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def model(self) -> bytes:
        state = self._add_and_normalize("pieces", "places", "embeddings")
        for layer in range(LAYERS):
            state = self._layer(state, f"encoder.layer.{layer}")
        *inputs, output = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None, WIDTH])
            for name in ("pieces", "places", state)
        )
        graph = helper.make_graph(self._nodes, "encoder", inputs, [output], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        model: bytes = helper.make_model(
            graph, opset_imports=versions, ir_version=8
        ).SerializeToString()
        return model

    def _layer(self, state: str, layer: str) -> str:
        parts = (f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
        projected = [self._dense(state, part) for part in parts]
        attended = self._node("MultiHeadAttention", *projected, num_heads=HEADS)
        attended = self._dense(attended, f"{layer}.attention.output.dense")
        state = self._add_and_normalize(attended, state, f"{layer}.attention.output")
        widened = self._node("Gelu", self._dense(state, f"{layer}.intermediate.dense"))
        narrowed = self._dense(widened, f"{layer}.output.dense")
        return self._add_and_normalize(narrowed, state, f"{layer}.output")

    def _dense(self, state: str, name: str) -> str:
        matrix, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        scales = np.abs(matrix).max(1) / np.float32(LARGEST_WEIGHT)
        rounded = np.rint(matrix / scales[:, None]).astype(np.int8).T
        constants = rounded, scales, np.zeros(len(scales), np.int8), bias
        return self._node("DynamicQuantizeMatMul", state, *map(self._constant, constants))

    def _add_and_normalize(self, state: str, skipped: str, name: str) -> str:
        norm = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        inputs = state, skipped, *map(self._constant, norm)
        return self._node("SkipLayerNormalization", *inputs, epsilon=EPSILON)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"node{len(self._nodes)}"
        node = helper.make_node(operator, inputs, [output], domain=CONTRIB, **attributes)
        self._nodes.append(node)
        return output

    def _constant(self, values: NDArray[Any]) -> str:
        name, kind = (
            f"constant{len(self._constants)}",
            helper.np_dtype_to_tensor_dtype(values.dtype),
        )
        self._constants.append(helper.make_tensor(name, kind, values.shape, values.tobytes(), True))
        return name
