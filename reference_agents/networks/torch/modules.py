"""The ensemble as a torch module."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from reference_agents.arrays import Floats
from reference_agents.learning.observations import Encoding
from reference_agents.networks.base import HeadGroup, initial_layer
from reference_agents.networks.frozen import CONVOLUTIONS, FrozenNetwork, Layer

LAYOUT = torch.channels_last  # The convolutions are a quarter faster in it.


class StackedLinear(nn.Module):
    """One linear layer for each head, applied as a single batched product."""

    def __init__(self, rng: np.random.Generator, heads: int, inputs: int, outputs: int) -> None:
        super().__init__()
        weight, bias = initial_layer(rng, heads, inputs, outputs)
        self.weight = nn.Parameter(torch.from_numpy(weight))
        self.bias = nn.Parameter(torch.from_numpy(bias))

    def forward(self, inputs: Tensor) -> Tensor:
        """From [batch, inputs] or [heads, batch, inputs] to [heads, batch, outputs]."""
        return torch.baddbmm(self.bias, inputs.expand(len(self.weight), -1, -1), self.weight)


class Ensemble(nn.Module):
    """A trunk and its groups of heads. With the default MLP trunk, it starts as `FusedMlp` does."""

    def __init__(
        self,
        encoding: Encoding,
        trunk: nn.Module | None,
        trunk_width: int,
        groups: Sequence[HeadGroup],
        rng: np.random.Generator,
    ) -> None:
        super().__init__()
        self._pixels = encoding.pixels
        self._own_trunk = trunk is not None
        self._shape = encoding.shape
        self._trunk_gradients = [group.trunk_gradient for group in groups]
        if trunk is not None:
            self.trunk = copy.deepcopy(trunk).cpu()  # Or one run would start from another's end.
        elif encoding.pixels:
            self.trunk = _convolutions(encoding.shape[0], rng)
        else:
            layer = StackedLinear(rng, 1, math.prod(encoding.shape), trunk_width)
            self.trunk = nn.Sequential(nn.Flatten(), layer, nn.Flatten(0, 1), nn.ReLU())

        features = self._feature_count()
        self.groups = nn.ModuleList(
            nn.Sequential(
                StackedLinear(rng, group.heads, features, group.width),
                nn.ReLU(),
                StackedLinear(rng, group.heads, group.width, group.outputs),
            )
            for group in groups
        )

    def forward(self, observations: Tensor, groups: int) -> tuple[Tensor, ...]:
        """The first groups' outputs, each of shape [batch, heads, outputs]."""
        features = self._features(observations)
        return tuple(
            heads(_scale_gradient(features, scale)).transpose(0, 1).contiguous()
            for heads, scale in zip(self.groups, self._trunk_gradients[:groups], strict=False)
        )

    def frozen(self) -> FrozenNetwork:
        heads = _layers(self.groups[0])
        if not self._own_trunk:
            return FrozenNetwork(_layers(self.trunk), *heads)
        return FrozenNetwork(copy.deepcopy(self).cpu().eval().features_on_host, *heads)

    def features_on_host(self, observations: NDArray[Any]) -> Floats:
        with torch.no_grad():
            return self._features(torch.tensor(observations)).numpy()

    def _features(self, observations: Tensor) -> Tensor:
        inputs = observations.view(-1, *self._shape)
        if self._pixels:
            layout = torch.preserve_format if self._own_trunk else LAYOUT
            inputs = inputs.to(torch.float32, memory_format=layout) / 255
        features: Tensor = self.trunk(inputs)
        return features.flatten(1)

    def _feature_count(self) -> int:
        self.eval()
        try:
            with torch.no_grad():
                return self._features(torch.zeros(2, *self._shape)).shape[1]
        except (RuntimeError, IndexError, AttributeError) as error:
            raise ValueError(
                f"trunk must turn a float32 tensor of shape {['batch', *self._shape]} into a "
                f"tensor of features for each sample, but: {error}"
            ) from error


def _layers(module: nn.Module) -> list[Layer]:
    arrays = [parameter.detach().cpu().numpy().copy() for parameter in module.parameters()]
    return list(map(Layer, arrays[::2], arrays[1::2], strict=True))


def _scale_gradient(values: Tensor, scale: float) -> Tensor:
    if scale == 1:
        return values
    return values.detach().lerp(values, scale) if scale else values.detach()


def _convolutions(channels: int, rng: np.random.Generator) -> nn.Module:
    layers: list[nn.Module] = []
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        for filters, side, stride in CONVOLUTIONS:
            layers += nn.Conv2d(channels, filters, side, stride), nn.ReLU()
            channels = filters
    return nn.Sequential(*layers).to(memory_format=LAYOUT)
