"""What an agent has learned, apart from the agent. It needs neither numba nor torch."""

import io
import math
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from reference_agents.arrays import Ints
from reference_agents.learning.observations import Encoding, encoding_of
from reference_agents.learning.parts import Part
from reference_agents.networks.frozen import CONVOLUTIONS, FrozenNetwork, Layer

MAX_BYTES = 2**31  # The largest network that the settings allow on flat inputs takes under half.
MAX_DESCRIPTION_BYTES = 2**24


class _Description(BaseModel):
    format: Literal[1]
    parts: tuple[Part, ...]


class Policy:
    """Takes the action whose output is highest, averaged over the heads. It never asks."""

    def __init__(
        self, encoding: Encoding, network: FrozenNetwork, n_actions: int | None = None
    ) -> None:
        """`n_actions` keeps only that many of the first outputs."""
        self._encoding = encoding
        output = Layer(*(np.ascontiguousarray(each[..., :n_actions]) for each in network.output))
        self._network = network._replace(output=output)
        self.n_actions = output.biases.shape[-1]

    def __call__(self, observation: Any) -> int:
        return int(self._actions(self._encoding.single(observation))[0])

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
    ) -> tuple[Ints, None]:
        """As in Stable-Baselines3: for one observation, or for a vector env's batch."""
        first = self._encoding.parts[0]
        if first.kind == "one of" or np.ndim(first.of(observation)) == len(first.shape):
            return np.array(self(observation)), None
        rows = (self._row(observation, row) for row in range(len(first.of(observation))))
        return self._actions(np.concatenate([self._encoding.single(row) for row in rows])), None

    def to_bytes(self) -> bytes:
        """An `.npz` file of the weights, and of a description of the observations in JSON."""
        trunk, hidden, output = self._network
        if callable(trunk):
            raise ValueError(
                "A policy with your own `trunk` holds code, so it can't be saved as plain arrays. "
                "Save it with cloudpickle."
            )
        description = _Description(format=1, parts=self._encoding.parts).model_dump_json()
        arrays: dict[str, Any] = {"description": np.frombuffer(description.encode(), np.uint8)}
        for index, layer in enumerate([*trunk, hidden, output]):
            arrays[f"weights_{index}"], arrays[f"biases_{index}"] = layer
        file = io.BytesIO()
        np.savez(file, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Policy:
        """Read what `to_bytes` wrote. No code in `data` is run, and anything else is refused."""
        try:
            arrays = _arrays(data)
            text = arrays["description"].tobytes()
            if len(text) > MAX_DESCRIPTION_BYTES:
                raise ValueError(f"its description is over {MAX_DESCRIPTION_BYTES:,} bytes")
            parts = _Description.model_validate_json(text).parts
            _check_parts(parts)
            encoding = encoding_of(parts)
            return cls(encoding, _network(arrays, encoding))
        except Exception as error:  # zipfile, zlib and NumPy each have several of their own.
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"This is not a saved askhelp policy: {cause}") from error

    def _actions(self, inputs: NDArray[Any]) -> Ints:
        actions: Ints = self._network.outputs(inputs, self._encoding.shape).sum(0).argmax(1)
        return actions

    def _row(self, batch: Any, row: int) -> Any:
        """One observation of a batch, with dicts in place of any tuples."""
        root: dict[Any, Any] = {}
        for part in self._encoding.parts:
            branch, (*stem, leaf) = root, (None, *part.path)
            for key in stem:
                branch = branch.setdefault(key, {})
            branch[leaf] = part.of(batch)[row]
        return root[None]


def _arrays(data: bytes) -> dict[str, NDArray[Any]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to over {MAX_BYTES:,} bytes")
    with np.load(io.BytesIO(data), allow_pickle=False) as file:
        return dict(file)


def _check_parts(parts: Sequence[Part]) -> None:
    if not parts:
        raise ValueError("it names no part of the observation")
    for part in parts:
        entries = math.prod(part.shape) if part.kind == "categories" else 0
        counted = len(part.counts) == len(part.starts) == entries
        if not counted or min(part.shape + part.counts, default=1) < 1:
            raise ValueError("its description of the observations contradicts itself")
        for option in part.options:
            _check_parts(option)


def _network(arrays: Mapping[str, NDArray[Any]], encoding: Encoding) -> FrozenNetwork:
    """The layers, each checked to fit the one before."""
    layers: list[Layer] = []

    def take(weights_shape: tuple[int, ...], biases_shape: tuple[int, ...]) -> None:
        names = f"weights_{len(layers)}", f"biases_{len(layers)}"
        for name, shape in zip(names, (weights_shape, biases_shape), strict=True):
            array = arrays[name]
            if array.dtype != np.float32 or array.shape != shape or not array.size:
                raise ValueError(
                    f"{name} should be float32 of shape {shape}, not {array.dtype} of {array.shape}"
                )
            if not np.isfinite(array).all():
                raise ValueError(f"{name} is not finite")
        layers.append(Layer(*(arrays[name] for name in names)))

    def take_dense(heads: int, inputs: int) -> int:
        outputs: int = arrays[f"weights_{len(layers)}"].shape[-1]
        take((heads, inputs, outputs), (heads, 1, outputs))
        return outputs

    if encoding.pixels:
        channels, *sides = encoding.shape
        for filters, side, stride in CONVOLUTIONS:
            take((filters, channels, side, side), (filters,))
            channels, sides = filters, [max((each - side) // stride + 1, 0) for each in sides]
        features = channels * math.prod(sides)
    else:
        features = take_dense(1, math.prod(encoding.shape))
    heads = len(arrays[f"weights_{len(layers)}"])
    take_dense(heads, take_dense(heads, features))
    return FrozenNetwork(layers[:-2], *layers[-2:])
