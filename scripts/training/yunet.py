"""YuNet (Wu, Peng and Yu, 2023) as a LiteRT graph in 8 bits, which takes RGB of any size."""

from math import inf
from typing import NamedTuple

import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from torch import Tensor
from torch.nn import functional

from training.export import Graph, Op
from training.network import Layer

HEADS = "cls", "obj", "bbox"  # joined in this order, as one output for each size of cell. Its five points are left out.
RECTIFIED, LINEAR, ANSWERS = (0, inf), (-inf, inf), (-4, 4)  # bounds of values. No answer beyond these matters.


class _Map(NamedTuple):
    """A tensor of the graph, and its (n, c, h, w) values for the examples."""

    index: int
    examples: Tensor


@torch.no_grad()
def export(weights: dict[str, np.ndarray], examples: Tensor) -> bytes:
    """The model file. `examples` are (n, 3, h, w) RGB pictures in 0..255, which set each layer's range."""
    net = _Builder(weights)
    maps, stages = net.unit(net.stem(examples), "backbone__model0_dp"), []
    for stage in range(1, 6):
        maps = maps if stage == 2 else net.pooled(maps)
        stages.append(maps := net.unit(net.unit(maps, f"backbone__model{stage}_dp1"), f"backbone__model{stage}_dp2"))
    outputs = []
    for level in 2, 1, 0:
        maps = net.unit(net.merged(maps, stages[2 + level]) if outputs else maps, f"neck__lateral_convs__{level}")
        heads = [f"bbox_head__multi_level_{head}__{level}" for head in HEADS]
        outputs.insert(0, net.unit(maps, *heads, bounds=ANSWERS).index)
    return net.graph.serialise(outputs)


class _Builder:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.graph, self._weights = Graph(), {name: torch.tensor(values) for name, values in weights.items()}

    def stem(self, examples: Tensor) -> _Map:
        source = self.graph.tensor((1, *examples.shape[2:], 3), "int8", scale=1.0, zero=-128)
        kernels = self._weights["backbone__model0_pw_weight"].reshape(16, 32)[:, :27]  # padded, and for BGR
        layer = Layer(
            kernels.reshape(16, 3, 3, 3).movedim(3, 1).flip(1), self._weights["backbone__model0_pw_bias"], 2, 1
        )
        return self._convolved(layer, _Map(source, examples), RECTIFIED)

    def unit(self, source: _Map, *names: str, bounds: tuple[float, float] = RECTIFIED) -> _Map:
        """A 1×1 convolution, then a depthwise one. The units of several names run side by side."""

        def joined(part: str, rows: int = 1) -> Tensor:
            return torch.hstack([self._weights[f"{name}_{part}"].reshape(rows, -1) for name in names]).squeeze(0)

        bias = joined("pw_bias")
        mixing, spatial = (
            joined("pw_weight").reshape(len(bias), -1, 1, 1),
            joined("dw_weight", 9).T.reshape(-1, 1, 3, 3),
        )
        # The channels between the two share one scale, so each gets the same range.
        ranges = (
            Layer(mixing, bias).convolve(source.examples).abs().amax((0, 2, 3)).clamp(min=1e-3).reshape(-1, 1, 1, 1)
        )
        mixed = self._convolved(Layer(mixing / ranges, bias / ranges.flatten()), source, LINEAR)
        return self._convolved(Layer(spatial * ranges, joined("dw_bias"), pad=1), mixed, bounds)

    def pooled(self, source: _Map) -> _Map:
        options = schema.Pool2DOptionsT(schema.Padding.VALID, strideW=2, strideH=2, filterWidth=2, filterHeight=2)
        return self._rearranged(Op.MAX_POOL_2D, [source], functional.max_pool2d(source.examples, 2), options)

    def merged(self, coarse: _Map, fine: _Map) -> _Map:
        """Their sum. LiteRT's own resizing would fix the input's size, so four copies are dealt out instead."""
        options = schema.ConcatenationOptionsT(axis=3)
        copies = self._rearranged(Op.CONCATENATION, [coarse] * 4, coarse.examples.repeat(1, 4, 1, 1), options)
        doubled = functional.interpolate(coarse.examples, scale_factor=2)
        dealt = self._rearranged(Op.DEPTH_TO_SPACE, [copies], doubled, schema.DepthToSpaceOptionsT(blockSize=2))
        output = self.graph.activation(total := doubled + fine.examples)
        return _Map(self.graph.operator(Op.ADD, [dealt.index, fine.index], output, schema.AddOptionsT()), total)

    def _convolved(self, layer: Layer, source: _Map, bounds: tuple[float, float]) -> _Map:
        result = layer.convolve(source.examples).clamp(*bounds)
        return _Map(self.graph.convolution(layer.requires_grad_(False), source.index, result), result)

    def _rearranged(self, code: int, sources: list[_Map], result: Tensor, options: object) -> _Map:
        output = self.graph.like(sources[0].index, result.movedim(1, -1)[:1].shape)
        return _Map(self.graph.operator(code, [source.index for source in sources], output, options), result)
