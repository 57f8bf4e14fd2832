"""The sums of products that both passes are made of.

Every matrix is stored as panels of 64 columns, shape [panels, rows, 64], so that 64 rows of a
panel stay in the first-level cache while a batch goes through them. Many ReLU outputs are zero:
a 64-bit mask says which are not, and only those are multiplied. Where few are zero, four sums
share each load of a row instead. Both ways give the same result.

A ReLU layer has one row per input, and its biases as the last row. The output layer is stored
transposed, one row per output, since it seldom has 64 outputs.
"""

from typing import Any

from reference_agents.arrays import Floats, Ints
from reference_agents.compiling import inlined
from reference_agents.networks.fused.simd import (
    LANES,
    STRIP,
    at,
    bit_length,
    count_bits,
    load,
    load_first,
    load_strip,
    lowest_bit,
    nonzero_bits,
    shift,
    skip,
    store,
)

# A batch's values [panels, samples, 64], and the masks of those not zero [panels, samples].
type Masked = tuple[Floats, Ints]

# What adding a row to four sums at once costs, where adding it to one costs 1.
SHARED_COST = 2.5 if STRIP == LANES else 3.4


@inlined
def add_rows(total: Any, bits: int, factors: Any, stride: int, rows: Any) -> Any:
    """`total` plus the sum of `factors[i * stride] * rows[i]` over the set bits i."""
    while bits:
        i = lowest_bit(bits)
        total = total + factors[i * stride] * load(skip(rows, i))
        bits &= bits - 1
    return total


@inlined
def add_rows_to_four(totals: Any, count: int, factors: Any, stride: int, rows: Any) -> Any:
    """`add_rows` over the first `count` rows, for four strips that each have their `factors`."""
    first, second, third, fourth = totals
    for i in range(count):
        row = load_strip(skip(rows, i))
        first = first + factors[0][i * stride] * row
        second = second + factors[1][i * stride] * row
        third = third + factors[2][i * stride] * row
        fourth = fourth + factors[3][i * stride] * row
    return first, second, third, fourth


@inlined
def rows_to_share(first: int, second: int, third: int, fourth: int) -> int:
    """From four sums' bits, the `count` for `add_rows_to_four`; 0 if one by one is quicker."""
    count = bit_length(first | second | third | fourth)
    apart = count_bits(first) + count_bits(second) + count_bits(third) + count_bits(fourth)
    return count if SHARED_COST * count <= apart else 0


@inlined
def to_panels(row: Any, columns: int, batch: Masked, sample: int) -> bool:
    """Copy a row of floats, and say whether any of them is not zero."""
    values, masks = batch
    found = 0
    for panel in range(len(values)):
        block = load_first(shift(row, panel * LANES), columns - panel * LANES)
        store(at(values, (panel, sample)), block)
        masks[panel, sample] = bits = nonzero_bits(block)
        found |= bits
    return found != 0
