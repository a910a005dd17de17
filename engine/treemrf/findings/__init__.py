"""What a table says, for an analyst: links, what-if, predictions, groups and unusual rows."""

from treemrf.findings.analysis import Findings, analyse
from treemrf.findings.links import LIKELY, CrossTable
from treemrf.findings.predicting.prediction import Prediction

__all__ = ["LIKELY", "CrossTable", "Findings", "Prediction", "analyse"]
