"""Write a network as a LiteRT model in 8-bit integers, which is several times faster than in floats."""

import copy
from collections.abc import Sequence
from itertools import chain, pairwise

import flatbuffers
import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema

from training.network import BRANCH_LAYER, Layer, Network, Student

Op, Type = schema.BuiltinOperator, schema.TensorType
TYPES = {"int8": Type.INT8, "int32": Type.INT32, "float32": Type.FLOAT32}
CLIPPED_SHARE = 2e-6  # of a layer's values on each side: finer steps for the rest are worth more


class Graph:
    """A LiteRT graph under construction. Tensors are indices, and maps are NHWC."""

    def __init__(self) -> None:
        self.tensors: list[schema.TensorT] = []
        self.operators: list[schema.OperatorT] = []
        self.buffers = [schema.BufferT()]
        self.codes: list[int] = []

    def tensor(self, shape, kind, scale=None, zero=0, data=None, axis=0) -> int:  # type: ignore[no-untyped-def]
        tensor = schema.TensorT(shape=list(shape), type=TYPES[kind], name=f"t{len(self.tensors)}")
        if scale is not None:
            scales = np.atleast_1d(scale).tolist()
            tensor.quantization = schema.QuantizationParametersT(
                scale=scales, zeroPoint=[zero] * len(scales), quantizedDimension=axis
            )
        if data is not None:
            tensor.buffer = len(self.buffers)
            self.buffers.append(schema.BufferT(data=np.frombuffer(data.astype(kind).tobytes(), np.uint8)))
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def activation(self, examples: torch.Tensor) -> int:
        """A quantised map whose range fits these (n, c, h, w) examples."""
        values, clipped = examples.flatten(), 1 + int(CLIPPED_SHARE * examples.numel())
        low, high = (values.topk(clipped, largest=largest).values[-1].item() for largest in (False, True))
        scale = (max(high, 0) - min(low, 0)) / 255
        _, channels, height, width = examples.shape
        return self.tensor((1, height, width, channels), "int8", scale, round(-128 - min(low, 0) / scale))

    def like(self, source: int, shape: Sequence[int]) -> int:
        """A map with the range of another."""
        quantisation = self.tensors[source].quantization
        return self.tensor(shape, "int8", quantisation.scale, quantisation.zeroPoint[0])

    def operator(self, code: int, inputs: list[int], output: int, options: object = None) -> int:
        if code not in self.codes:
            self.codes.append(code)
        operator = schema.OperatorT(opcodeIndex=self.codes.index(code), inputs=inputs, outputs=[output])
        if options:
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        self.operators.append(operator)
        return output

    def convolution(self, layer: Layer, source: int, examples: torch.Tensor) -> int:
        if layer.stride > 1 and layer.pad:  # LiteRT's own padding of a strided layer is one-sided, unlike PyTorch's
            source = self._padded(source, layer.pad)
        depthwise = layer.weight.shape[1] < self.tensors[source].shape[3]
        weight, bias = layer.weight.numpy(), layer.bias.numpy()
        source_scale = self.tensors[source].quantization.scale[0]
        # The second bound keeps the bias of a dead channel within 32 bits.
        scale = np.maximum(np.abs(weight).max((1, 2, 3)) / 127, (np.abs(bias) + 1e-3) / source_scale / 2**29)
        steps = np.rint(weight / scale[:, None, None, None]).transpose((1, 2, 3, 0) if depthwise else (0, 2, 3, 1))
        inputs = [
            source,
            self.tensor(steps.shape, "int8", scale, data=steps, axis=3 * depthwise),
            self.tensor(bias.shape, "int32", scale * source_scale, data=np.rint(bias / scale / source_scale)),
        ]
        options = schema.DepthwiseConv2DOptionsT(depthMultiplier=1) if depthwise else schema.Conv2DOptionsT()
        options.strideW = options.strideH = layer.stride
        options.padding = schema.Padding.SAME if layer.pad and layer.stride == 1 else schema.Padding.VALID
        # The output's range does the clamping.
        return self.operator(
            Op.DEPTHWISE_CONV_2D if depthwise else Op.CONV_2D, inputs, self.activation(examples), options
        )

    def network(self, network: Network, source: int, examples: torch.Tensor) -> list[int]:
        """Each layer's output."""
        maps = [source]
        for layer, result in zip(network, network.trace(examples), strict=True):
            output = self.convolution(layer, maps[-1], linear := layer.convolve(examples))
            if layer.slopes is not None:
                # LiteRT's own PReLU is eight times slower in integers than max(x, slope · x).
                slopes = Layer(layer.slopes.reshape(-1, 1, 1, 1), torch.zeros_like(layer.slopes))
                output = self.operator(
                    Op.MAXIMUM, [output, self.convolution(slopes, output, linear)], self.activation(linear)
                )
            if layer.residual:
                output = self.operator(Op.ADD, [output, maps[-3]], self.activation(result), schema.AddOptionsT())
            maps.append(output)
            examples = result
        return maps[1:]

    def _padded(self, source: int, pad: int) -> int:
        pads = np.array([[0, 0], [pad, pad], [pad, pad], [0, 0]])
        padded = self.like(source, (self.tensors[source].shape + pads.sum(axis=1)).tolist())
        return self.operator(Op.PAD, [source, self.tensor(pads.shape, "int32", data=pads)], padded)

    def serialise(self, outputs: list[int]) -> bytes:
        floats = [self.operator(Op.DEQUANTIZE, [at], self.tensor(self.tensors[at].shape, "float32")) for at in outputs]
        graph = schema.SubGraphT(self.tensors, inputs=[0], outputs=floats, operators=self.operators)
        codes = [schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code) for code in self.codes]
        builder = flatbuffers.Builder()
        model = schema.ModelT(version=3, operatorCodes=codes, subgraphs=[graph], buffers=self.buffers)
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())


@torch.no_grad()
def export(student: Student, examples: torch.Tensor) -> bytes:
    """The model file. `examples` are (n, 1, h, w) training inputs, which set each layer's range."""
    graph, trunk = Graph(), _evened(student.trunk, examples)
    source = graph.tensor((1, *examples.shape[2:], 1), "float32")
    maps = graph.network(trunk, graph.operator(Op.QUANTIZE, [source], graph.activation(examples)), examples)
    *_, middle = Network(list(trunk)[: BRANCH_LAYER + 1]).trace(examples)
    conditions = graph.network(student.branch, maps[BRANCH_LAYER], middle)
    return graph.serialise([maps[-1], conditions[-1]])


def _evened(network: Network, examples: torch.Tensor) -> Network:
    """The same function, with no slope above 1, and with channels of equal range, since they share one scale."""
    evened, inputs = copy.deepcopy(network), chain([examples], network.trace(examples))
    for original, (layer, reader), maps in zip(network, pairwise(evened), inputs, strict=False):
        if layer.slopes is None:
            continue
        # PReLU with slope a is, but for its sign, PReLU with slope 1 / a of −a x.
        steep = layer.slopes > 1
        flips = torch.where(steep, -layer.slopes, 1)
        ranges = original.convolve(maps).transpose(0, 1).flatten(1).abs().topk(10).values[:, -1] * flips.abs()
        gains = (ranges.median() / ranges).clamp(1 / 8, 8)
        layer.slopes = torch.where(steep, 1 / layer.slopes, layer.slopes)
        layer.direction *= (gains * flips).reshape(-1, 1, 1, 1)
        layer.bias *= gains * flips
        undone = flips.sign() / gains
        reader.direction *= undone.reshape((-1, 1, 1, 1) if reader.weight.shape[1] == 1 else (1, -1, 1, 1))
    return evened
