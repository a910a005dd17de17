"""The game: in each round a learner predicts a row, is charged for it, and counts it."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from threading import Event
from typing import Any, Protocol

import numpy as np
import psutil

from treemrf.core.arrays import Ints, Records
from treemrf.core.threads import cores

# What every learner records of a round. ``best_loss`` is that of f* on the rows up to the round's own.
ROUND = [("loss", "f8"), ("test_loss", "f8"), ("best_loss", "f8")]

# In visits to a pair, which take a few nanoseconds each.
_SHORTEST_BLOCK = 4_000_000
_LONGEST_BLOCK = 100_000_000
_LONGEST_CALL = 10_000_000


class Player(Protocol):
    """A learner and its hindsight, at some round. One thread plays it at a time."""

    record: np.dtype[Any]  # `ROUND`, and the learner's own fields.

    def skip_to(self, codes: Ints, t: int) -> None:
        """Count the rows before ``t`` without playing them."""

    def play(self, codes: Ints, start: int, records: Records) -> None:
        """Play a round for each of the zeroed records, on the rows from ``start`` on."""


def rounds_per_call(sizes: Ints, tested: bool) -> int:
    """Return a number of rounds that is soon played, since a kernel cannot be interrupted."""
    return max(1, _LONGEST_CALL // _work_per_round(sizes, tested))


def rounds_per_block(sizes: Ints, tested: bool) -> int:
    """Return a number of rounds that is long beside the recount before it, yet lets progress show."""
    work, recount = _work_per_round(sizes, tested), 4 + 3 * int(sizes.sum()) ** 2 // len(sizes) ** 2
    return max(1, min(max(_SHORTEST_BLOCK // work, 10 * recount), _LONGEST_BLOCK // work))


def affordable_players(bytes_each: int) -> int:
    return max(1, min(cores(), int(psutil.virtual_memory().available) // (4 * bytes_each)))


def play_blocks(
    players: Sequence[Player], codes: Ints, starts: range, per_call: int, keep: Callable[[Records, int], None]
) -> None:
    """Play a block from each start, a thread to a player. ``keep`` gets each, and its start, in order."""
    idle: SimpleQueue[Player] = SimpleQueue()
    for player in players:
        idle.put(player)
    abandoned = Event()

    def play(start: int) -> tuple[Records, int]:
        player = idle.get()
        try:
            player.skip_to(codes, start)
            records = np.zeros(min(starts.step, len(codes) - start), player.record)
            for low in range(0, len(records), per_call):
                if not abandoned.is_set():
                    player.play(codes, start + low, records[low : low + per_call])
            return records, start
        finally:
            idle.put(player)

    pool = ThreadPoolExecutor(len(players), "learning")
    pending: deque[Future[tuple[Records, int]]] = deque()
    try:
        for start in starts:
            pending.append(pool.submit(play, start))
            while pending and (len(pending) > 2 * len(players) or start == starts[-1]):
                keep(*pending.popleft().result())
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def _work_per_round(sizes: Ints, tested: bool) -> int:
    n, states = len(sizes), int(sizes.sum())
    return n * n + 50 * n + states + (states * int(sizes.max()) // 4 if tested else 0)
