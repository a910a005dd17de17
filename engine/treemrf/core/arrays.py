"""Array types and offsets, shared by the whole engine."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Reals = NDArray[np.floating[Any]]  # of any precision
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Records = NDArray[Any]
Record = Any  # One item of a record array.

Array = TypeVar("Array", bound=NDArray[Any])


def frozen(array: Array) -> Array:
    """Make the array read-only and return it."""
    array.flags.writeable = False
    return array


class Immutable:
    """An object whose arrays are read-only. NumPy forgets that in a pickle or a deep copy."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            vars(self)[name] = frozen(value[...]) if isinstance(value, np.ndarray) else value


def offsets_of(sizes: Ints) -> Ints:
    """Return where each piece starts when pieces of these sizes lie end to end, then the total."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def spans(starts: Ints, sizes: Ints) -> Ints:
    """Return the indices of the pieces with these starts and sizes, end to end.

    >>> spans(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    offsets = offsets_of(sizes)
    return np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])
