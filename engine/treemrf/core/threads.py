"""Sharing work among the cores. It pays for kernels and for NumPy, which release the interpreter lock."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return the result for each item, in order. The work must be short, as nobody hears its reports.

    >>> side_by_side(abs, [-1, 2, -3])
    [1, 2, 3]
    """
    if (threads := min(cores(), len(items))) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(threads, "sharing") as pool:
        return list(pool.map(work, items))
