"""A copy of a network that can only be evaluated, in NumPy alone."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from reference_agents.arrays import Floats

# The trunk for pixels (Vandenhof 2020, section 4.2): each layer's channels, side and stride.
CONVOLUTIONS = ((32, 8, 4), (64, 4, 2), (64, 3, 1))


class Layer(NamedTuple):
    """Dense: [heads, inputs, outputs] and [heads, 1, outputs]. A convolution: as torch has it."""

    weights: Floats
    biases: Floats


class FrozenNetwork(NamedTuple):
    """A trunk and one group of heads.

    Attributes:
        trunk: One dense layer, the convolutions, or a user's trunk as a function of the inputs.
    """

    trunk: Sequence[Layer] | Callable[[NDArray[Any]], Floats]
    hidden: Layer
    output: Layer

    def outputs(self, inputs: NDArray[Any], shape: tuple[int, ...]) -> Floats:
        """From a batch of flattened observations of `shape` to [heads, batch, outputs]."""
        if callable(self.trunk):
            features = self.trunk(inputs)
        elif len(self.trunk) == 1:
            features = np.maximum(_dense(inputs, self.trunk[0]), 0)
        else:
            features = inputs.reshape(-1, *shape) / np.float32(255)
            for layer, (*_, stride) in zip(self.trunk, CONVOLUTIONS, strict=True):
                features = np.maximum(_convolved(features, layer, stride), 0)
            features = features.reshape(len(inputs), -1)
        return _dense(np.maximum(_dense(features, self.hidden), 0), self.output)

    def with_outputs(self, mix: Floats) -> FrozenNetwork:
        """The network whose outputs are these times `mix` [outputs, new outputs]."""
        return self._replace(output=Layer(*(array @ mix for array in self.output)))


def _dense(inputs: Floats, layer: Layer) -> Floats:
    return inputs @ layer.weights + layer.biases


def _convolved(images: Floats, layer: Layer, stride: int) -> Floats:
    windows = sliding_window_view(images, layer.weights.shape[2:], (2, 3))[:, :, ::stride, ::stride]
    sums = np.tensordot(windows, layer.weights, ((1, 4, 5), (1, 2, 3))) + layer.biases
    return np.moveaxis(sums, 3, 1)
