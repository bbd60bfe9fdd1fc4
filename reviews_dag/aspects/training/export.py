"""Writes the student as an ONNX graph of 8-bit products with fixed ranges."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper
from safetensors.numpy import save_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from reviews_dag.aspects.neural.scores import Floats
from reviews_dag.aspects.neural.student import (
    DESCRIPTION_FILE,
    EMBEDDINGS_FILE,
    NETWORK_FILE,
    TOKENIZER_FILE,
)
from reviews_dag.aspects.training.encoder import Heads
from reviews_dag.aspects.training.student_network import Block, StudentNetwork
from reviews_dag.domains import DOMAINS

# Seven bits: AVX2 adds pairs of products in 16 bits, which eight-bit weights could overflow.
_LARGEST_WEIGHT = 63
_CLIPPED_SHARE = 2e-5
_RUNTIME_DOMAIN = "com.microsoft"

Ranges = Mapping[nn.Module, tuple[float, float]]
# The names of a rounded tensor, its scale and its zero point.
Rounded = tuple[str, str, str]


class Student(NamedTuple):
    network: StudentNetwork
    tokenizer: Tokenizer
    heads: Heads
    ranges: Ranges


@torch.no_grad()
def measure_ranges(student: StudentNetwork, batches: Iterable[tuple[Tensor, Tensor]]) -> Ranges:
    """The range of each linear layer's input, less its rarest extremes."""
    inputs: dict[nn.Module, list[Floats]] = defaultdict(list)
    hooks = [
        module.register_forward_pre_hook(
            lambda layer, given: inputs[layer].append(_array(given[0]))
        )
        for module in student.modules()
        if isinstance(module, nn.Linear)
    ]
    for pieces, domains in batches:
        student(pieces, domains)
    for hook in hooks:
        hook.remove()
    ranges = {}
    for layer, arrays in inputs.items():
        values = np.concatenate(arrays, axis=None)
        low, high = np.quantile(values, [_CLIPPED_SHARE, 1 - _CLIPPED_SHARE])
        ranges[layer] = min(float(low), 0), float(high)
    return ranges


def export_student(trained: Student, folder: Path, provenance: Mapping[str, object]) -> None:
    student, tokenizer, heads, ranges = trained
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(_Graph(ranges).build(student, heads), folder / NETWORK_FILE)
    pieces = _array(student.pieces)
    scales = np.abs(pieces).max(axis=1, keepdims=True).clip(min=1e-6) / 127
    embeddings = {
        "pieces": np.rint(pieces / scales).astype(np.int8),
        "piece_scales": scales,
        "cases": _array(student.cases),
        "places": _array(student.places),
        "domains": _array(student.domains),
    }
    save_file(embeddings, folder / EMBEDDINGS_FILE)
    tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    description = {"domains": DOMAINS, "categories": heads.categories, **provenance}
    (folder / DESCRIPTION_FILE).write_text(json.dumps(description, indent=2) + "\n")


def _array(tensor: Tensor) -> Floats:
    return np.ascontiguousarray(tensor.detach().cpu().numpy(), np.float32)


class _Graph:
    def __init__(self, ranges: Ranges) -> None:
        self._ranges = ranges
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def build(self, student: StudentNetwork, heads: Heads) -> onnx.ModelProto:
        states = self._normalize("embedded", student.input_norm)
        for block in student.blocks:
            states = self._block(block, states)
        words, *rounding = self._round(states, student.state)
        leads = self._add("Gather", words, self._constant(0, np.int64), axis=1)
        # Two linear layers in a row are one.
        by_word, by_sentence = (
            self._product(
                (source, rounding[0], rounding[1]),
                head.weight @ student.state.weight,
                head(student.state.bias),
            )
            for source, head in ((words, heads.by_word), (leads, heads.by_sentence))
        )
        describe, floats = helper.make_tensor_value_info, onnx.TensorProto.FLOAT
        inputs = [
            describe("embedded", floats, ["sentences", "words", student.width]),
            describe("distances", onnx.TensorProto.INT64, ["words", "words"]),
        ]
        outputs = [
            describe(by_word, floats, ["sentences", "words", heads.by_word.out_features]),
            describe(by_sentence, floats, ["sentences", heads.by_sentence.out_features]),
        ]
        graph = helper.make_graph(self._nodes, "student", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def _block(self, block: Block, states: str) -> str:
        rounded = self._round(states, block.query)
        by_head = self._constant([0, 0, -1, block.head_width], np.int64)
        query, key, value = (
            self._swap_words_and_heads(
                self._add("Reshape", self._product(rounded, layer.weight, layer.bias), by_head)
            )
            for layer in (block.query, block.key, block.value)
        )
        scale = block.head_width**-0.5
        logits = self._add("FusedMatMul", query, key, transB=1, alpha=scale, domain=_RUNTIME_DOMAIN)
        bias = self._add("Gather", self._constant(_array(block.distance_bias)), "distances", axis=1)
        weights = self._add("Softmax", self._add("Add", logits, bias), axis=-1)
        attended = self._swap_words_and_heads(self._add("MatMul", weights, value))
        attended = self._add("Reshape", attended, self._constant([0, 0, -1], np.int64))
        states = self._add("Add", states, self._linear(attended, block.merge))
        states = self._normalize(states, block.attention_norm)
        # The range of what `narrow` takes starts at zero, so rounding to it is also the ReLU.
        narrowed = self._linear(self._linear(states, block.widen), block.narrow)
        return self._normalize(self._add("Add", states, narrowed), block.output_norm)

    def _swap_words_and_heads(self, source: str) -> str:
        return self._add("Transpose", source, perm=[0, 2, 1, 3])

    def _normalize(self, source: str, norm: nn.LayerNorm) -> str:
        scale, shift = self._constant(_array(norm.weight)), self._constant(_array(norm.bias))
        return self._add("LayerNormalization", source, scale, shift, epsilon=norm.eps)

    def _linear(self, source: str, layer: nn.Linear) -> str:
        return self._product(self._round(source, layer), layer.weight, layer.bias)

    def _round(self, source: str, reader: nn.Module) -> Rounded:
        low, high = self._ranges[reader]
        step = (high - low) / 255
        scale, zero = self._constant(step), self._constant(round(-low / step), np.uint8)
        return self._add("QuantizeLinear", source, scale, zero), scale, zero

    def _product(self, rounded: Rounded, weight: Tensor, bias: Tensor) -> str:
        source, scale, zero = rounded
        matrix = _array(weight).T
        scales = np.abs(matrix).max(axis=0).clip(min=1e-9) / _LARGEST_WEIGHT
        return self._add(
            "MatMulIntegerToFloat",
            source,
            self._constant(np.rint(matrix / scales), np.int8),
            scale,
            self._constant(scales),
            zero,
            "",
            self._constant(_array(bias)),
            domain=_RUNTIME_DOMAIN,
        )

    def _constant(self, values: ArrayLike, dtype: type = np.float32) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def _add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
