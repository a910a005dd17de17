"""Writing a model as UAI, BIF, Hugin NET or GraphML, at full precision."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from treemrf.core.arrays import Ints
from treemrf.core.errors import InputError
from treemrf.formats.graphs.records import rate_attributes
from treemrf.formats.graphs.stored_network import edges_of, factors_by_vertex
from treemrf.formats.networks.writing import bif_pieces, net_pieces, uai_pieces
from treemrf.formats.text.markup import UNWRITABLE
from treemrf.formats.text.numbers import run_texts
from treemrf.formats.text.output import extension_of, writing_text
from treemrf.formats.trees.tree_text import Column, graphml_pieces
from treemrf.model.mrf import TreeMRF
from treemrf.model.network import Model, check_model

MODEL_WRITERS = (("GraphML", ".graphml"), ("BIF", ".bif"), ("UAI", ".uai"), ("Hugin NET", ".net"))


def write_model(model: Model, path: str | Path) -> list[str]:
    """Write a model in the format that the extension names, gzipped if it ends in ``.gz``.

    The file appears whole or not at all. Returns notes on what the format could not hold.
    """
    check_model(model)
    extension, name = extension_of(path), Path(path).name
    notes: list[str] = []
    if writer := {".uai": uai_pieces, ".bif": bif_pieces, ".net": net_pieces}.get(extension):
        pieces, losses = writer(model, notes), _losses(extension[1:].upper(), model)
    elif extension != ".graphml":
        raise InputError(f"{name}: a model is written as .graphml, .bif, .uai or .net. Use one of these.")
    else:
        pieces, losses = _graphml(model), []
    with writing_text(path) as file:
        file.writelines(pieces)
    return notes + losses


def _graphml(model: Model) -> Iterator[str]:
    kinds = [json.dumps(kind, ensure_ascii=False) for kind in model.states.kinds]
    if any(map(UNWRITABLE.search, model.names)):
        raise InputError("A vertex has a control character in its name, which XML cannot hold. Write BIF.")
    vertex: dict[str, Column] = {
        "states": lambda part: [kinds[kind] for kind in model.states.kind_of[part].tolist()],
    }
    if not isinstance(model, TreeMRF):
        vertex["factors"] = [json.dumps(own, ensure_ascii=False) for own in factors_by_vertex(model)]
        kind = {"noise": model.noise, "bayesian": model.bayesian}
        return graphml_pieces(
            model.names, edges_of(model), directed=model.bayesian, graph=kind, vertex=vertex
        )
    vertex["unary"] = partial(_words, model.unary.values, model.unary.offsets)
    edge: dict[str, Column] = {
        "pairwise": partial(_words, model.pairwise.values, model.pairwise.offsets),
        "rows": lambda part: model.names.pick(model.edges[part, 0].tolist()),
    }
    if model.lengths is not None:
        edge["length"] = model.lengths
    whole = {"noise": model.noise} | rate_attributes(model)
    return graphml_pieces(model.names, model.edges, graph=whole, vertex=vertex, edge=edge)


def _losses(format: str, model: Model) -> list[str]:
    notes = []
    if model.noise:
        notes.append(f"{format} holds no label noise, which is {model.noise:g} here. A workspace does.")
    if isinstance(model, TreeMRF) and model.lengths is not None:
        notes.append(f"{format} holds the tables that the branch lengths give, but not the lengths.")
    return notes


def _words(values: np.ndarray, offsets: Ints, part: slice) -> list[str]:
    return run_texts(values, offsets[part.start : part.stop + 1])
