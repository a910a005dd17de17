"""The rows of an edge list, without the comments and attributes that programs put among them."""

import re
from collections.abc import Iterator

from treemrf.formats.graphs.edge_lists.comments import Comments
from treemrf.formats.text.rows import COMMENT_LINE, SPACE, Batch, find_separator, split_rows
from treemrf.formats.text.source import Source

_COMMENT_OR_TAG_LINE = re.compile(r"^[ \t]*+(?:#|%(?!\w)|//|```).*", re.MULTILINE)
_TAG = re.compile(r"^[ \t]*+(?:#\w[^\s,;|]*+|[^\s,;|#]++)[ \t,;|]++#\w", re.MULTILINE)
_REMARK = re.compile(r'("[^"\n]*+")|[ \t]#[ \t]++[^\W\d].*')
_ATTRIBUTES = r"""("[^"\n]*+")|[ \t]\{['}].*"""  # as networkx appends


def edge_rows(
    source: Source, *, headed: bool = False, comments: Comments | None = None
) -> tuple[str, Iterator[Batch]]:
    """Return the separator and every row. A comment line gives a blank row, and is counted in ``comments``.

    A list that is ``headed`` is a spreadsheet's, unless spaces part it. There # and % are parts of names.
    """
    start, cut = next(source.pieces(), ""), comments or Comments()
    tags = _TAG.search(start) is not None  # names such as #ff0000 occur, so #word starts no comment
    comment = COMMENT_LINE if tags else _COMMENT_OR_TAG_LINE
    separator = find_separator(start := start if source.keep_rows else comment.sub("", start))
    lines = [line for line in start.split("\n", 200)[:200] if len(line.split()) > 1]
    if separator == "\t" and len({len(line.split()) for line in lines}) == 1:
        separator = separator if all("\t" in line for line in lines) else SPACE  # tabs and spaces are mixed

    is_sheet = headed and separator != SPACE
    spaced_remark = "" if source.keep_rows else r"|[ \t]#(?!\w).*" if tags else r"|[ \t]#.*"
    remark = re.compile(_ATTRIBUTES + spaced_remark) if separator == SPACE else _REMARK

    def unless_comment(line: re.Match[str]) -> str:
        return line[0] if source.keep_rows or (is_sheet and separator in line[0]) else cut.cut_line(line)

    def without_comments(piece: str) -> str:
        if any(mark in piece for mark in "#%/`"):
            piece = comment.sub(unless_comment, piece)
        has_remarks = separator == SPACE or not (is_sheet or source.keep_rows)
        return remark.sub(cut.cut_end, piece) if has_remarks and ("#" in piece or "{" in piece) else piece

    return separator, split_rows(source.name, map(without_comments, source.pieces()), separator)
