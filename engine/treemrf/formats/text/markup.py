"""XML, read as a stream and without entities, and text made fit to write into it."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from xml.parsers import expat

from treemrf.core.errors import InputError
from treemrf.formats.text.source import Source

UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_PIECE = 2**18
_HEAD = 2**16
_PROLOG = r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+"
_ROOT = re.compile(rf"{_PROLOG}<(?:[\w.-]++:)?([A-Za-z][\w.-]*+)[\s/>]", re.DOTALL | re.IGNORECASE)
_SPECIAL = re.compile(rf'[&<>"\t\n\r]|{UNWRITABLE.pattern}')
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def root_tag(source: Source) -> str:
    """Return the name of the outermost element in lower case, or "" if the text is not XML."""
    root = _ROOT.match(source.text, 0, _HEAD)
    return root[1].lower() if root else ""


def escape(text: str) -> str:
    """Return text for an element or an attribute. A character that XML cannot hold becomes U+FFFD."""
    return _SPECIAL.sub(lambda found: _ESCAPES.get(found[0], "\ufffd"), text)


def escape_all(texts: Sequence[str]) -> Sequence[str]:
    """Return the `escape` of each text. Most need none, which a few scans show sooner than the pattern."""
    whole = "".join(texts)
    is_plain = whole.isprintable() and not any(mark in whole for mark in _ESCAPES)
    return texts if is_plain else list(map(cache(escape), texts))


def walk(
    source: Source, start: Callable[[str, dict[str, str], int], None], end: Callable[[str, str], None]
) -> None:
    """Call ``start(tag, attributes, line)`` and ``end(tag, text)`` for each element.

    Tags are in lower case and without a prefix. The text is what stands before any inner element.
    Nothing outside the file is ever fetched, and a file that declares entities is refused.
    """
    first = source.text.find("<")
    first = first if first > 0 and source.text[:first].isspace() else 0
    skipped = source.text.count("\n", 0, first)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    texts: list[str] = []
    leading: list[str | None] = [""]  # for each open element, its text once an inner element has ended it

    def opened(tag: str, attributes: dict[str, str]) -> None:
        if leading[-1] is None:
            leading[-1] = "".join(texts)
        leading.append(None)
        texts.clear()
        start(tag.rpartition(":")[2].lower(), attributes, parser.CurrentLineNumber + skipped)

    def closed(tag: str) -> None:
        text = leading.pop()
        end(tag.rpartition(":")[2].lower(), "".join(texts) if text is None else text)
        texts.clear()

    def refuse_entity(*_: object) -> None:
        cause = "it declares an XML entity, and entities are not expanded. Write their text in their place."
        raise source.error(cause, parser.CurrentLineNumber + skipped)

    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    parser.CharacterDataHandler, parser.EntityDeclHandler = texts.append, refuse_entity
    hint = "Is a <, > or & in a name not escaped, or a tag missing?"
    try:
        for offset in range(first, len(source.text), _PIECE):
            source.report(offset)
            parser.Parse(source.text[offset : offset + _PIECE], False)
        hint = "Is the file cut off?"
        parser.Parse("", True)
    except expat.ExpatError as error:
        place = f"{source.name}, line {error.lineno + skipped}, column {error.offset + 1}"
        raise InputError(f"{place}: the XML is broken ({expat.ErrorString(error.code)}). {hint}") from None
