"""All that the user has opened and chosen in the tab. It holds no results, so it is cheap to keep."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from treemrf.columns.choices import Found, TableOptions
from treemrf.columns.table import Table
from treemrf.core.arrays import Floats
from treemrf.examples.tables import Sample, Truth
from treemrf.formats.reading import open_table
from treemrf.learning import Settings

TEST_SHARE = 0.2


@dataclass(frozen=True)
class StoredFile:
    """A table's file, kept whole so that its columns can be read another way.

    ``found`` is how a file of test rows was split when it was saved. It holds while the options' own does.
    """

    name: str = ""
    data: bytes = b""
    found: Found | None = None

    @classmethod
    def read(cls, path: Path) -> "StoredFile":
        file = open_table(path)
        return cls(file.name, file.data)


@dataclass(frozen=True)
class View:
    """How the run is shown. ``root`` is a column's name, or empty for each tree's first.

    ``average`` and ``mixture`` put those learners on the plots.
    """

    forest: Literal["played", "leader", "average"] = "played"
    compare: Literal["nothing", "batch", "hindsight", "truth"] = "nothing"
    arrows: bool = False
    root: str = ""
    shade_row: bool = False
    parts: bool = True
    per_round: bool = False
    prediction: bool = False
    bound: bool = False
    log_regret: bool = False
    log_rounds: bool = False
    average: bool = False
    mixture: bool = False


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The rows come from ``file`` or else ``table``; test rows from ``test_file``, ``test`` or a share.

    ``format_1`` says that the options come from a workspace that did not keep how each column was read.
    """

    title: str = ""
    table: Table | None = None
    file: StoredFile | None = None
    options: TableOptions = field(default_factory=lambda: TableOptions(test_share=TEST_SHARE))
    test: Table | None = None
    test_file: StoredFile | None = None
    truth: tuple[Truth, ...] = ()
    positions: Floats | None = None
    settings: Settings = field(default_factory=Settings)
    pinned: tuple[Settings, ...] = ()
    view: View = field(default_factory=View)
    round: int = 0
    pair: tuple[int, int] | None = None
    format_1: bool = False

    @classmethod
    def of(cls, title: str, sample: Table | Sample) -> "Snapshot":
        """Return a first look at a table."""
        if isinstance(sample, Table):
            return cls(title, sample)
        return cls(
            title,
            None if sample.file else sample.table,
            StoredFile(*sample.file) if sample.file else None,
            TableOptions(shuffle=sample.shuffle, test_share=TEST_SHARE),
            sample.test,
            truth=sample.truth,
            positions=np.array(sample.places, float) if sample.places else None,
            settings=Settings(window=sample.window),
            pinned=(Settings(perturbation=0),) if sample.misleading else (),
            view=View(
                compare="truth" if sample.truth else "nothing",
                shade_row=bool(sample.places),
                parts=not sample.misleading,
            ),
        )

    def has_rows_of(self, other: "Snapshot") -> bool:
        """Return whether both give the same training and test rows."""
        sources = ("table", "file", "options", "test", "test_file")
        return all(getattr(self, name) == getattr(other, name) for name in sources)
