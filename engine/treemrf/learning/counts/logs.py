"""The logarithms that turn counts into losses, computed ahead and in fixed point.

Whole numbers add exactly. So a weight is the same whether it was updated row by row or rebuilt from counts,
and a sliding window never drifts. The logarithm of a whole number is the sum of those of its prime factors,
so that weights that are equal on paper, or zero, are so here too.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from treemrf.core.arrays import Ints, offsets_of
from treemrf.core.jit import lean_kernel, step
from treemrf.core.limits import check_memory

# A row adds less than 2^7 nats to a weight, which leaves this many bits for the rows and the fraction.
_BITS = 55
_MOST_FACTORED = 2**17  # for a pseudocount such as 37/100. Ties need small counts.


class Logs(NamedTuple):
    """F_k(c) = ``values[start[k] + c]``, up to a constant, in ``unit`` nats, for up to ``rows`` rows.

    Rows with counts c_u on m states, t in all, have the loss F_m(t) - Σ F_1(c_u). ``start[k]`` is set for 1,
    for each m and for each product of two. The inner loops read F_1(c + 1) - F_1(c) from ``log_counts[c]``.
    """

    values: Ints
    start: Ints
    log_counts: Ints
    unit: float
    rows: int


def predictive_logs(state_counts: Ints, rows: int, pseudocount: float) -> Logs:
    """Return the losses of predicting up to ``rows`` rows in turn: F_k(c + 1) - F_k(c) = ln(k + c/μ)."""
    sizes = np.union1d(state_counts, 1)
    ks = np.unique(np.outer(sizes, sizes))
    unit, length = _unit(rows), rows + 2
    # When two values of kμ differ by a whole number, one F is the other shifted. Jeffreys needs only two.
    whole, fraction = np.divmod(ks * float(pseudocount), 1)
    band, shift = np.divmod(whole.astype(np.int64), length)
    bases, piece_of = np.unique(band * length + fraction, return_inverse=True)
    lengths = np.zeros(len(bases), np.int64)
    np.maximum.at(lengths, piece_of, shift + length)
    offsets = offsets_of(lengths)
    check_memory(8 * int(offsets[-1]) + 72 * rows, f"A pseudocount of {pseudocount:g} on {rows:,} rows")

    over = Fraction(repr(float(pseudocount))).denominator
    over = over if over < _MOST_FACTORED else 0
    factored = min(over * (length + ks[-1] * float(pseudocount) + 1), _MOST_FACTORED)
    whole_logs = _whole_logs(max(2 * length + int(ks[-1]), int(factored)), unit)
    values = np.empty(offsets[-1], np.int64)
    for base, low, high in zip(bases.tolist(), offsets[:-1].tolist(), offsets[1:].tolist(), strict=True):
        _sum_logs(base, float(pseudocount), over, unit, whole_logs, values[low:high])
    start = np.zeros(ks[-1] + 1, np.int64)
    start[ks] = offsets[piece_of] + shift
    return Logs(values, start, np.diff(values[start[1] :][:length]), unit, rows)


def hindsight_logs(state_counts: Ints, rows: int) -> Logs:
    """Return the losses of the frequencies that fit up to ``rows`` rows best: F_k(c) = c ln c."""
    unit = _unit(rows)
    values = _whole_logs(rows + 2, unit)
    values *= np.arange(rows + 2)
    return Logs(values, np.zeros(int(state_counts.max()) ** 2 + 1, np.int64), np.diff(values), unit, rows)


@step
def height(logs: Logs, k: int, count: int) -> int:
    """Return F_k(count) - F_k(0)."""
    at = logs.start[np.uint64(k)]
    return int(logs.values[np.uint64(at + count)] - logs.values[np.uint64(at)])


def _unit(rows: int) -> float:
    return 2.0 ** (max(rows, 255).bit_length() - _BITS)


def _whole_logs(size: int, unit: float) -> Ints:
    logs = np.zeros(size, np.int64)
    _sieve(logs, unit)
    return logs


@lean_kernel
def _sieve(logs: Ints, unit: float) -> None:
    for prime in range(2, len(logs)):
        if logs[prime] == 0:
            log, power = round(math.log(prime) / unit), prime
            while power < len(logs):
                multiple = power
                while multiple < len(logs):
                    logs[np.uint64(multiple)] += log
                    multiple += power
                power *= prime


@lean_kernel
def _sum_logs(base: float, pseudocount: float, over: int, unit: float, whole_logs: Ints, sums: Ints) -> None:
    """``over`` is the pseudocount's denominator, or 0 if that is large."""
    sums[0] = 0
    for count in range(len(sums) - 1):
        number = (base + count) / pseudocount
        nearest = round(number)
        if nearest < len(whole_logs) and abs(number - nearest) <= 1e-13 * number:
            sums[count + 1] = sums[count] + whole_logs[nearest]
        elif 0 < over * max(base + count, pseudocount) < len(whole_logs) - 1:
            above, below = round(over * (base + count)), round(over * pseudocount)
            sums[count + 1] = sums[count] + whole_logs[above] - whole_logs[below]
        else:
            sums[count + 1] = sums[count] + round(math.log(number) / unit)
