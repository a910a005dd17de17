"""The weights of a network: w and δ, in the tables of a circuit."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from treemrf.core.arrays import Floats, Ints, Records
from treemrf.core.errors import InputError
from treemrf.core.jit import bound_to
from treemrf.core.progress import in_parts
from treemrf.core.wide import logarithms
from treemrf.decomposition import Cover
from treemrf.inference.kernels.either import list_marginals, predict_in_network
from treemrf.inference.trace import Trace, Weight
from treemrf.inference.weights.network_steps import NetworkRecorder, Snapshot, descent_trace
from treemrf.model.elimination.circuit import Circuit
from treemrf.model.elimination.passes import new_tables, total_mass
from treemrf.model.elimination.tables import Tables, multiply_down, multiply_up
from treemrf.model.network import Network
from treemrf.model.variables import MASS_ZERO


class NetworkWeights:
    """The same interface as `TreeWeights`. Each δ is kept until a label changes it, so reading writes too."""

    reads_leave_no_mark = False

    def __init__(self, model: Network, cover: Cover) -> None:
        assert cover.elimination is not None
        self.model, self.cover, self.node_of = model, cover, np.arange(model.n, dtype=np.int32)
        with model.named_if_too_large():
            is_default = cover.elimination is vars(model).get("elimination")
            self.circuit = model.circuit if is_default else Circuit(model.factors, cover.elimination)
        self.shared = self.circuit, self.circuit.terms
        self.held = new_tables(self.circuit, self.circuit.w[cover.parent < 0])
        self.update_work, self.full_work = self.circuit.path_work, self.circuit.full_work
        self._recompute(self.held)
        self._mass = total_mass(self.held)
        if logarithms(self._mass)[0] == -np.inf:
            raise InputError(MASS_ZERO)
        self._bind()

    def _bind(self) -> None:
        """Numba would take longer to look at the types than a small network takes to answer."""
        self._descend = partial(bound_to(multiply_down, self.held, 0), self.held)
        self._list = partial(bound_to(list_marginals, self.held, np.empty(0), 0, False), self.held)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_descend", "_list")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind()

    def predictor(self) -> Callable[[int, Floats, int], Any]:
        return partial(bound_to(predict_in_network, self.held, 0, np.empty(0), 0), self.held)

    def marginals(self, out: Floats, own_label: bool) -> None:
        in_parts(self._descend, len(self.held.tables), "Computing marginals")
        self._list(out.ravel(), out.shape[1], own_label)

    def log_evidence(self) -> float:
        now, prior = total_mass(self.held), self._mass
        now["mantissa"] /= prior["mantissa"]
        now["exponent"] -= prior["exponent"]
        return float(logarithms(now)[0])

    def lambda_starts(self, vertices: Any) -> Ints:
        return np.asarray(self.model.state_offsets[vertices])

    def restore(self, likelihoods: Records, on_a_copy: bool) -> None:
        held = self.held
        if on_a_copy:
            held = deepcopy(held, {id(held.terms): held.terms})
        held.cells[:] = likelihoods
        self._recompute(held)
        mine: Any  # All but the terms, which are shared, are arrays.
        for mine, theirs in zip(self.held, held, strict=True):
            if mine is not theirs:
                mine[:] = theirs

    def recorder(self, vertex: int) -> NetworkRecorder:
        return NetworkRecorder(self.circuit, self.held, self.cover.path(vertex))

    def trace_predict(self, vertex: int) -> Trace:
        path = self.cover.path(vertex)[::-1]
        self._descend_to(path)
        return descent_trace(self.circuit, self.held, path)

    def at(self, vertex: int) -> dict[str, Weight]:
        self._descend_to(np.array([vertex]))
        step = descent_trace(self.circuit, self.held, np.array([vertex])).steps[0]
        own = {"λ": self.read(vertex), "w": self.read(int(self.circuit.w[vertex]))}
        return own | {change.symbol: change.after for change in step.changes}

    def read(self, table: int) -> Weight:
        """Return one table of the circuit as it is now."""
        return Snapshot(self.circuit, self.held, np.array([table]))[0]

    def _descend_to(self, vertices: Ints) -> None:
        predict, out = self.predictor(), np.empty(self.model.max_states)
        for vertex in vertices.tolist():
            predict(vertex, out, 0)

    def _recompute(self, held: Tables) -> None:
        in_parts(partial(multiply_up, held, self.model.n, False), len(held.tables), "Computing the weights")
