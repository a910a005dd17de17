"""Many numbers as texts that read back exactly. Where there are many in all, pyarrow finds the digits."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treemrf.core.arrays import Ints

_WORTH_THE_IMPORT = 200_000


def number_texts(values: NDArray[Any], part: slice) -> list[str]:
    """Return the `repr` of each number in a part.

    >>> number_texts(np.array([0.1, 1, 1e-5, 7]), slice(3))
    ['0.1', '1.0', '1e-05']
    """
    return _listed(_spelled(values[part])) if _are_many(values) else list(map(repr, values[part].tolist()))


def run_texts(values: NDArray[Any], bounds: Ints, separator: str = " ") -> list[str]:
    """Return the numbers from each bound to the next as one text.

    >>> run_texts(np.arange(9), np.array([2, 5, 6]))
    ['2 3 4', '5']
    """
    part, starts = slice(bounds[0], bounds[-1]), bounds - bounds[0]
    if not _are_many(values):
        texts = number_texts(values, part)
        return [separator.join(texts[start:end]) for start, end in pairwise(starts.tolist())]
    from pyarrow import LargeListArray, compute  # slow to import

    return _listed(compute.binary_join(LargeListArray.from_arrays(starts, _spelled(values[part])), separator))


def _are_many(values: NDArray[Any]) -> bool:
    return len(values) >= _WORTH_THE_IMPORT and (values.dtype == np.float64 or values.dtype.kind in "iu")


def _spelled(numbers: NDArray[Any]) -> Any:
    import pyarrow as pa  # slow to import
    from pyarrow import compute

    texts = pa.array(numbers).cast(pa.string())
    if numbers.dtype.kind != "f":
        return texts
    # It spells whole numbers and exponents in its own way.
    odd = ~((np.abs(numbers) >= 1e-4) & (np.abs(numbers) < 1e9) & (numbers != np.floor(numbers)))
    bits, which = np.unique(numbers[odd].view(np.int64), return_inverse=True)
    own = pa.array(list(map(repr, bits.view(np.float64).tolist())), pa.string()).take(which)
    return compute.replace_with_mask(texts, pa.array(odd), own)


def _listed(texts: Any) -> list[str]:
    return list(texts.to_numpy(zero_copy_only=False).tolist())
