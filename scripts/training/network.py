"""The teacher, read from its ONNX file, and the student: the same network for grey crops, with a second output."""

import copy
from collections.abc import Iterable, Iterator
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional

# The layers at 56×56 cost the most, and grey needs fewer channels there than colour. This keeps a cosine of 0.99.
STEM_CHANNELS = {0: 64, 2: 96}
BRANCH_LAYER = 40  # the first map at 7×7: later ones have learnt to forget pose and cover


class _FixedPrelu(torch.autograd.Function):
    """PReLU whose slopes do not learn. PyTorch's own gradient of it takes as long as all the convolutions."""

    @staticmethod
    def forward(context, maps: Tensor, slopes: Tensor) -> Tensor:  # type: ignore[no-untyped-def]
        context.save_for_backward(maps, slopes)
        return functional.prelu(maps, slopes)

    @staticmethod
    def backward(context, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[no-untyped-def]
        maps, slopes = context.saved_tensors
        positive = torch.ops.aten.threshold_backward(gradient, maps, 0)
        return positive.addcmul_(gradient - positive, slopes[:, None, None]), None


class Layer(nn.Module):
    """A convolution, then PReLU if it has `slopes`. If `residual`, it adds the input of the layer two before."""

    def __init__(self, weight: Tensor, bias: Tensor, stride: int = 1, pad: int = 0, slopes: Tensor | None = None):
        super().__init__()
        # Folded batch norms leave channels of very different sizes. Adam must move each in proportion to its own.
        size = weight.square().mean((1, 2, 3), keepdim=True).sqrt()
        self.size: Tensor
        self.register_buffer("size", size.clamp(min=0.05 * size.mean().item()))
        self.direction, self.bias = nn.Parameter(weight / self.size), nn.Parameter(bias)
        self.register_buffer("slopes", slopes)
        self.stride, self.pad, self.residual = stride, pad, False

    @property
    def weight(self) -> Tensor:
        return self.direction * self.size

    def convolve(self, maps: Tensor) -> Tensor:
        groups = maps.shape[1] // self.direction.shape[1]
        # The same result, but PyTorch's gradient of a strided depthwise layer is 20 times slower on a CPU.
        skip = self.stride if groups > 1 and torch.is_grad_enabled() else 1
        maps = functional.conv2d(maps, self.weight, self.bias, self.stride // skip, self.pad, groups=groups)
        return maps if skip == 1 else maps[..., ::skip, ::skip].contiguous(memory_format=torch.channels_last)

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.convolve(maps)
        return maps if self.slopes is None else _FixedPrelu.apply(maps, self.slopes.to(maps.dtype))


class Network(nn.ModuleList):
    def trace(self, maps: Tensor) -> Iterator[Tensor]:
        """Each layer's output."""
        inputs, maps = [], maps.contiguous(memory_format=torch.channels_last)
        for layer in self:
            inputs = [*inputs[-2:], maps]
            maps = layer(maps) + inputs[0] if layer.residual else layer(maps)
            yield maps

    def forward(self, maps: Tensor) -> Tensor:
        *_, output = self.trace(maps)
        return output.flatten(1)


class Student(nn.Module):
    """`trunk` gives the descriptor. `branch` reads the conditions from its middle, and never changes it."""

    def __init__(self, trunk: Network, conditions: int) -> None:
        super().__init__()

        def fresh(*shape: int, slope: float | None) -> Layer:
            weight = nn.init.kaiming_normal_(torch.empty(shape)) / 2
            return Layer(weight, torch.zeros(shape[0]), slopes=None if slope is None else torch.full(shape[:1], slope))

        self.trunk = trunk
        self.branch = Network(
            [fresh(24, 256, 1, 1, slope=0.1), fresh(64, 24, 7, 7, slope=0.1), fresh(conditions, 64, 1, 1, slope=None)]
        )

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        maps = list(self.trunk.trace(inputs))
        return maps[-1].flatten(1), self.branch(maps[BRANCH_LAYER].detach())


def load_teacher(path: Path) -> Network:
    """The teacher for (n, 1, 112, 112) grey images in −1..1."""
    graph = onnx.load(path).graph
    weights = {tensor.name: torch.tensor(numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    layers: list[Layer] = []
    for node in graph.node:
        if node.op_type == "Conv":
            options = {option.name: onnx.helper.get_attribute_value(option) for option in node.attribute}
            weight = weights[node.input[1]] if layers else weights[node.input[1]].sum(1, keepdim=True)
            layers.append(Layer(weight, weights[node.input[2]], options["strides"][0], options["pads"][0]))
        elif node.op_type == "Gemm":
            layers.append(Layer(weights[node.input[1]].unflatten(1, (-1, 7, 7)), weights[node.input[2]]))
        elif node.op_type == "PRelu":
            layers[-1].slopes = weights[node.input[1]].flatten()
        elif node.op_type == "Add":
            layers[-1].residual = True
    return Network(layers).requires_grad_(False)


@torch.no_grad()
def pruned(teacher: Network, examples: Tensor) -> Network:
    """A copy with fewer channels in its stem. The layer that read them is refitted to the rest by least squares."""
    layers = copy.deepcopy(list(teacher))
    for first, count in STEM_CHANNELS.items():
        *_, maps = Network(layers[: first + 2]).trace(examples)
        values, reader = maps.movedim(1, -1).flatten(0, 2).double(), layers[first + 2]
        mean, covariance, weight = values.mean(0), values.T.cov(), reader.weight.flatten(1).double()
        kept = list(_most_telling(weight, covariance, count))
        refitted = torch.linalg.solve(covariance[kept][:, kept], covariance[kept] @ weight.T).T
        bias = reader.bias + (weight @ mean - refitted @ mean[kept]).float()
        layers[first + 2] = Layer(refitted.float()[..., None, None], bias, slopes=reader.slopes)
        layers[first : first + 2] = [
            Layer(each.weight[kept], each.bias[kept], each.stride, each.pad, each.slopes[kept])
            for each in layers[first : first + 2]
        ]
    return Network(layers).requires_grad_(True)


def _most_telling(weight: Tensor, covariance: Tensor, count: int) -> Iterable[int]:
    """Channels one by one, each the one that explains most of what the others left of `weight`'s output."""
    for _ in range(count):
        left = covariance.diag()
        best = int(torch.where(left > 1e-9, (weight @ covariance).square().sum(0) / left, -1).argmax())
        covariance = covariance - covariance[:, best, None] * covariance[best] / left[best]
        yield best
