"""The fused MLP's backward pass, with Adam's step inside it. `products` describes the arrays."""

from typing import Any

from numpy import float32 as f32

from reference_agents.arrays import Doubles, Floats, Ints
from reference_agents.compiling import in_place, inlined, subroutine
from reference_agents.networks.fused.adam import step_row, tick
from reference_agents.networks.fused.products import (
    add_rows,
    add_rows_to_four,
    rows_to_share,
    to_panels,
)
from reference_agents.networks.fused.simd import (
    LANES,
    STRIP,
    TERMS,
    add_and_dot,
    add_sums,
    at,
    bit_length,
    count_bits,
    fill,
    load,
    lowest_bit,
    shift,
    skip,
    store,
    strips,
    where_positive,
)

# A matrix for each head [heads, panels, rows, 64], Adam's moments [heads, panels, rows, 2, 64],
# and the last step at which each row had a gradient [heads, panels, rows].
type Trainable = tuple[Floats, Floats, Ints]


@in_place
def update_heads(
    gradient: Floats,
    pace: float,
    clock: Doubles,
    matrices: tuple[Trainable, Trainable, Trainable],
    features: Floats,
    active_features: Ints,
    hidden: Floats,
    errors: Floats,
    active_errors: Ints,
    hidden_errors: Floats,
    feature_errors: Floats,
    trunk_gradient: float,
    terms: Floats,
    by_column: Ints,
    in_batch: Ints,
    spare: Floats,
) -> None:
    """Step each head while it is in cache, and add the heads' errors to `feature_errors`.

    Those gather in `terms` [features / 8, samples, 64], 8 for each feature. It is empty where the
    trunk gets no gradient. The arguments after it are scratch space.
    """
    hidden_layer, output_layer, output_biases = matrices
    samples, heads, outputs = gradient.shape
    inputs, rates = hidden_layer[0].shape[2] - 1, tick(clock, pace)
    by_feature, by_output, no_terms = by_column[0], by_column[1], terms[:0]
    none = len(no_terms)  # For a literal 0, numba would compile another copy of `_descend`.
    _transpose(active_features, by_feature)

    for head in range(heads):
        for part in range(len(in_batch)):
            in_batch[part] = 0
        for sample in range(samples):
            row = at(gradient, (sample, head))
            has_error = to_panels(row, outputs, (errors, active_errors), sample)
            in_batch[sample // LANES] |= has_error << (sample % LANES)
        _transpose(active_errors, by_output)

        units, weights = hidden[head], output_layer[0][head]
        _back_through_outputs(errors, active_errors, in_batch, weights, units, hidden_errors)
        step = (head, in_batch, rates, spare)
        _descend(output_layer, errors, by_output, outputs, units, no_terms, *step)
        _descend(output_biases, errors, by_output, none, errors, no_terms, *step)
        _descend(hidden_layer, features, by_feature, inputs, hidden_errors, terms, *step)

    for eight in range(len(terms)):
        for sample in range(samples):
            own = at(terms, (eight, sample))
            place = (eight // TERMS, sample, eight % TERMS * TERMS)
            add_sums(at(feature_errors, place), load(own), f32(trunk_gradient))
            store(own, fill(0.0))


@in_place
def update_trunk(
    pace: float,
    clock: Doubles,
    layer: Trainable,
    inputs: Floats,
    active_inputs: Ints,
    feature_errors: Floats,
    by_column: Ints,
    in_batch: Ints,
    spare: Floats,
) -> None:
    """Step the trunk, and clear `feature_errors` for the next update."""
    samples = inputs.shape[1]
    for part in range(len(in_batch)):
        in_batch[part] = -1 if samples >= (part + 1) * LANES else (1 << (samples % LANES)) - 1
    _transpose(active_inputs, by_column[0])
    head = len(layer[0]) - 1  # The only one, and no literal.
    step = (head, in_batch, tick(clock, pace), spare)
    _descend(
        layer,
        inputs,
        by_column[0],
        layer[0].shape[2] - 1,
        feature_errors,
        feature_errors[:0],
        *step,
    )
    for block in range(feature_errors.size // LANES):
        store(skip(at(feature_errors, (0,)), block), fill(0.0))


@subroutine
def _transpose(by_sample: Ints, by_column: Ints) -> None:
    """From each sample's masks of columns, to each column's masks of samples [parts, columns]."""
    panels, samples = by_sample.shape
    for part in range(len(by_column)):
        for panel in range(panels):
            masks, given = (
                at(by_column, (part, panel * LANES)),
                at(by_sample, (panel, part * LANES)),
            )
            for row in range(LANES):
                masks[row] = given[row] if part * LANES + row < samples else 0
            # Swap the corners of the square of bits, then those of its quarters, and so on.
            _swap_corners(masks, 32, 0x00000000FFFFFFFF)
            _swap_corners(masks, 16, 0x0000FFFF0000FFFF)
            _swap_corners(masks, 8, 0x00FF00FF00FF00FF)
            _swap_corners(masks, 4, 0x0F0F0F0F0F0F0F0F)
            _swap_corners(masks, 2, 0x3333333333333333)
            _swap_corners(masks, 1, 0x5555555555555555)


@inlined
def _swap_corners(masks: Any, width: int, low_halves: int) -> None:
    for square in range(LANES // (2 * width)):
        for offset in range(width):
            row = 2 * width * square + offset
            differ = ((masks[row] >> width) ^ masks[row + width]) & low_halves
            masks[row] ^= differ << width
            masks[row + width] ^= differ


@inlined
def _back_through_outputs(
    errors: Floats, active: Ints, in_batch: Ints, weights: Floats, hidden: Floats, out: Floats
) -> None:
    for part in range(len(in_batch)):
        bits = in_batch[part]
        while bits:
            sample = part * LANES + lowest_bit(bits)
            bits &= bits - 1
            for panel in range(len(hidden)):
                total = fill(0.0)
                for chunk in range(len(errors)):
                    factors, rows = at(errors, (chunk, sample)), at(weights, (panel, chunk * LANES))
                    total = add_rows(total, active[chunk, sample], factors, 1, rows)
                gate = load(at(hidden, (panel, sample)))
                store(at(out, (panel, sample)), where_positive(gate, total))


@subroutine
def _descend(
    matrix: Trainable,
    factors: Floats,
    active: Ints,
    columns: int,
    blocks: Floats,
    terms: Floats,
    head: int,
    in_batch: Ints,
    rates: tuple[Any, ...],
    spare: Floats,
) -> None:
    """One Adam step, in which row i's gradient is the sum over the batch of `factors[i] * blocks`.

    A row past the factors' `columns` holds biases, and its factor is 1. Unless `terms` is empty,
    the gradient with respect to the factors is added to it while the row is in cache.
    """
    weights, moments, last_used = matrix
    parts, batch, four = len(in_batch), at(in_batch, (0,)), at(spare, (0,))
    for panel in range(weights.shape[1]):
        start = (head, panel)
        pointers, ready = (at(weights, start), at(moments, start), at(last_used, start)), 0
        for row in range(weights.shape[2]):
            if parts == 1 and not len(terms) and row % 4 == 0 and row + 4 <= columns:
                first = at(factors, (row // LANES, 0, row % LANES))
                if _four_gradients(
                    first, at(active, (0, row)), batch[0], at(blocks, (panel,)), four
                ):
                    ready = row + 4
            gradient, used = fill(0.0), 0
            for part in range(parts):
                bits = batch[part] if row == columns else batch[part] & at(active, (part,))[row]
                used |= bits
                samples = at(blocks, (panel, part * LANES))
                place = (row // LANES, part * LANES, row % LANES)
                if row < ready:
                    gradient = load(skip(four, row % 4))
                elif row == columns:  # With a stride of 0, every sample has the factor 1.
                    gradient = add_rows(gradient, bits, (f32(1),), 0, samples)
                elif len(terms):
                    column, own = at(factors, place), skip(pointers[0], row)
                    sums = at(terms, (row // TERMS, part * LANES, row % TERMS * TERMS))
                    while bits:
                        i = lowest_bit(bits)
                        gradient = add_and_dot(
                            gradient, column[i * LANES], skip(samples, i), own, skip(sums, i)
                        )
                        bits &= bits - 1
                else:
                    gradient = add_rows(gradient, bits, at(factors, place), LANES, samples)
            step_row(pointers, row, gradient, used, rates)


@inlined
def _four_gradients(factors: Any, masks: Any, batch: int, samples: Any, four: Any) -> bool:
    """Put the gradients of four rows in `four`, if they are quicker to find together."""
    count = rows_to_share(masks[0] & batch, masks[1] & batch, masks[2] & batch, masks[3] & batch)
    # Samples outside the batch may hold another head's errors.
    if not count or count_bits(batch) != bit_length(batch):
        return False
    own, zero = (
        (factors, shift(factors, 1), shift(factors, 2), shift(factors, 3)),
        strips(fill(0.0))[0],
    )
    for lane in range(0, LANES, STRIP):
        totals = add_rows_to_four((zero, zero, zero, zero), count, own, LANES, shift(samples, lane))
        for row, total in enumerate(totals):
            store(shift(skip(four, row), lane), total)
    return True
