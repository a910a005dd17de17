"""Sharing work among the cores. It pays for kernels and for NumPy, which release the interpreter lock."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def shared_map(most_threads: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """Yield a `map` that works on several items at once. Each must be short, as nobody hears its reports.

    >>> with shared_map(2) as each:
    ...     list(each(abs, [-1, 2, -3]))
    [1, 2, 3]
    """
    if (threads := min(cores(), most_threads)) < 2:
        yield map
        return
    pool = ThreadPoolExecutor(threads, "sharing")
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
