"""Reingold and Tilford's tidy drawing: subtrees pushed together until their outlines touch."""

import math

import numpy as np

from treemrf.core.arrays import Floats, Ints
from treemrf.core.jit import kernel
from treemrf.drawing.ordered_forest import OrderedForest

_LEFT, _RIGHT = 0, 1


def tidy(forest: OrderedForest, widths: Floats) -> tuple[Floats, Floats]:
    """Return each vertex's position, levels downwards, and its room as a multiple of what its width needs.

    Packing to the right and to the left are both valid, so their mean is too, and it is symmetric.
    """
    count, order = len(widths), forest.order
    postorder = np.empty(count, np.int32)
    postorder[np.arange(count) - forest.depth[order] + forest.size[order] - 1] = order
    across, x = np.zeros(count), np.empty(count)
    links, shifts = np.empty((count, 2, 2), np.int32), np.empty((count, 2, 2))
    for children_first, sign in ((order[::-1].copy(), 0.5), (postorder, -0.5)):
        links[:], shifts[:], x[:] = -1, 0, 0
        _pack(children_first, forest.parent, widths, links, shifts, x)
        across += sign * x
    depths = forest.depth[order].astype(np.min_scalar_type(forest.heights.max()))  # Short ones sort by radix.
    by_level = order[np.argsort(depths, kind="stable")]
    before, after = by_level[:-1], by_level[1:]
    beside = (forest.depth[before] == forest.depth[after]) & (forest.tree[before] == forest.tree[after])
    gaps = np.where(beside, 2 * (across[after] - across[before]) / (widths[before] + widths[after]), count)
    room = np.empty(count)
    room[by_level] = np.minimum(np.append(gaps, count), np.append(count, gaps))
    return np.column_stack([across, forest.depth]), room


@kernel
def _pack(children_first: Ints, parent: Ints, widths: Floats, links: Ints, shifts: Floats, x: Floats) -> None:
    """Put each subtree just left of the siblings that came before it.

    ``links[v, 0, side]`` is the next vertex down that side of an outline, and ``links[v, 1, side]`` is the
    lowest on that side of v's subtree. ``shifts`` says how far right of v they are.
    """
    for v in children_first:
        if links[v, 0, _LEFT] < 0:
            links[v, 1, _LEFT] = links[v, 1, _RIGHT] = v
        else:
            # Until now, shifts were measured from the rightmost child.
            half = shifts[v, 0, _LEFT] / 2
            for side in range(2):
                shifts[v, 0, side] -= half
                shifts[v, 1, side] -= half
        above = parent[v]
        if above < 0:
            continue
        a, b = v, links[above, 0, _LEFT]
        ax, bx = 0.0, shifts[above, 0, _LEFT]
        place = 0.0 if b < 0 else math.inf
        while b >= 0:
            most = bx - ax - (widths[a] + widths[b]) / 2
            place = most if most < place else place
            if links[a, 0, _RIGHT] < 0 or links[b, 0, _LEFT] < 0:
                break
            ax, bx = ax + shifts[a, 0, _RIGHT], bx + shifts[b, 0, _LEFT]
            a, b = links[a, 0, _RIGHT], links[b, 0, _LEFT]
        lowest_sides = 2
        if b < 0:
            links[above, 0, _RIGHT] = v
        elif links[a, 0, _RIGHT] >= 0:
            end = links[above, 1, _RIGHT]
            links[end, 0, _RIGHT] = links[a, 0, _RIGHT]
            shifts[end, 0, _RIGHT] = place + ax + shifts[a, 0, _RIGHT] - shifts[above, 1, _RIGHT]
        elif links[b, 0, _LEFT] >= 0:
            end, lowest_sides = links[v, 1, _LEFT], 0
            links[end, 0, _LEFT] = links[b, 0, _LEFT]
            shifts[end, 0, _LEFT] = bx + shifts[b, 0, _LEFT] - place - shifts[v, 1, _LEFT]
        else:
            lowest_sides = 1
        for side in range(lowest_sides):
            links[above, 1, side] = links[v, 1, side]
            shifts[above, 1, side] = shifts[v, 1, side] + place
        links[above, 0, _LEFT] = v
        shifts[above, 0, _LEFT] = x[v] = place
    for i in range(len(x) - 1, -1, -1):
        v = children_first[i]
        if parent[v] >= 0:
            x[v] += x[parent[v]] + shifts[parent[v], 0, _RIGHT]
