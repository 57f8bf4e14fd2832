"""Shrinks an Atari screen to 84 x 84 by averaging areas, without OpenCV."""

import numpy as np
from numpy.typing import NDArray

SCREEN_SHAPE = (210, 160)
FRAME_SHAPE = (84, 84)


def _overlaps(inputs: int, outputs: int) -> NDArray[np.float32]:
    """How much of each input pixel lies in each output pixel, in whole units; [outputs, inputs]."""
    units = np.arange(inputs * outputs)
    weights = np.zeros((outputs, inputs), dtype=np.float32)
    np.add.at(weights, (units // inputs, units // outputs), 1)
    return weights


# The weights repeat every 5 rows and every 40 columns, so two small products do all the work.
# They are integers, which float32 sums exactly: the result is the same on every processor.
_ROW_WEIGHTS = _overlaps(5, 2)
_COLUMN_WEIGHTS = np.ascontiguousarray(_overlaps(40, 21).T)
_TOTAL_WEIGHT = 5 * 40


def shrink(screen: NDArray[np.uint8], out: NDArray[np.uint8]) -> None:
    """Write the area average of a grey `screen` into `out`, rounding halves up."""
    rows = _ROW_WEIGHTS @ screen.astype(np.float32).reshape(-1, 5, SCREEN_SHAPE[1])
    # Two halves, since BLAS would start threads for a product of the whole.
    sums = rows.reshape(2, -1, 40) @ _COLUMN_WEIGHTS
    sums += (_TOTAL_WEIGHT + 1) / 2
    sums *= 1 / _TOTAL_WEIGHT
    out[:] = sums.reshape(FRAME_SHAPE)
