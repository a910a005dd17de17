"""A file as bytes or text, and errors that point into it. Every reader starts here."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from treemrf.core import limits
from treemrf.core.arguments import as_path
from treemrf.core.errors import InputError
from treemrf.core.progress import report
from treemrf.formats.text.output import extension_of
from treemrf.formats.text.standard_input import is_stream, open_bytes, status

_GZIP_MAGIC = b"\x1f\x8b"
_XML_ENCODING = re.compile(rb"""\s*+<\?xml\s[^>]{0,99}?encoding\s*=\s*["']([\w.:-]+)""")
_BEYOND_ASCII = bytes(range(128, 256))
_PIECE = 2**18  # little enough that one call on it never keeps other threads waiting
_MEMORY_PER_BYTE = 3  # the bytes, the text, and the text with plain line ends


@dataclass(frozen=True)
class Source:
    """The text of a file, with ``\\n`` as its only line end and one spelling for each accented letter.

    ``notes`` name its encoding, if that was a guess. With ``keep_rows``, a list of edges has no comments.
    """

    name: str
    text: str
    notes: tuple[str, ...] = ()
    keep_rows: bool = False

    @property
    def extension(self) -> str:
        """The extension in lower case, with its dot and without any ``.gz``."""
        return extension_of(self.name)

    def pieces(self) -> Iterator[str]:
        """Yield the text in runs of whole lines, reporting progress."""
        start = 0
        while start < len(self.text):
            self.report(start)
            end = self.text.find("\n", start + _PIECE) + 1 or len(self.text)
            yield self.text[start:end]
            start = end

    def report(self, offset: int) -> None:
        """Say that reading has reached this character."""
        report(f"Reading {self.name}", offset / len(self.text))

    def error(self, cause: str, line: int | None = None) -> InputError:
        """Return an error that names the file and, if given, the line (counted from 1)."""
        return InputError(f"{self.name}: {cause}" if line is None else f"{self.name}, line {line}: {cause}")

    def error_at(self, offset: int, cause: str) -> InputError:
        """Return an error that names the line and column of this character."""
        line = self.text.count("\n", 0, offset) + 1
        column = offset - self.text.rfind("\n", 0, offset)
        return InputError(f"{self.name}, line {line}, column {column}: {cause}")


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name before each InputError that does not start with it yet."""
    try:
        yield
    except InputError as error:
        if not str(error).startswith((f"{name}:", f"{name},", f"{name} ")):
            error.args = (f"{name}: {error}",)
        raise


def read_source(path: str | Path, encoding: str | None = None) -> Source:
    """Read a text file, gzipped or not, in this encoding or else the one that is found."""
    return decode(as_path(path).name, read_bytes(path), encoding)


def read_start(path: str | Path) -> bytes:
    """Return a file's first lines, enough to tell what it holds."""
    start = read_bytes(path, _PIECE)
    if len(start) < _PIECE or b"\0" in start:  # in UTF-16, a line does not end with the byte \n
        return start
    end = max(start.rfind(b"\n"), start.rfind(b"\r")) + 1 or start.rfind(b",") + 1
    return start[:end] or start.rstrip(_BEYOND_ASCII) or start  # never part of a character


def read_bytes(path: str | Path, most: int | None = None) -> bytes:
    """Return a file's content, or at ``most`` so many bytes of it, unpacked if it is gzipped."""
    path = Path(path)
    name = path.name or str(path)
    try:
        with naming(name):
            if path.is_dir():
                raise InputError(f"{name} is a folder, not a file.")
            with open_bytes(path) as file:
                if file.peek(2).startswith(_GZIP_MAGIC):
                    # It is unpacked twice, and a pipe cannot be wound back.
                    packed = (
                        io.BytesIO(_read(file, limits.MAX_UNPACKED_BYTES, name)) if is_stream(path) else file
                    )
                    with gzip.open(packed) as unpacked:
                        if most is None:
                            check_unpacked_size(most := _measure(unpacked, name))
                            unpacked.seek(0)
                        return _read(unpacked, most, name)
                if most is None:
                    check_unpacked_size(status(path).st_size)
                return _read(file, limits.MAX_UNPACKED_BYTES if most is None else most, name)
    except FileNotFoundError:
        raise InputError(f"{name}: there is no such file in {path.absolute().parent}.") from None
    except EOFError:
        raise InputError(f"{name} is cut off: its packed data ends early. Copy it again.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{name} is damaged and cannot be unpacked ({error}).") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}.") from None


def decode(name: str, data: bytes, encoding: str | None = None) -> Source:
    """Turn a file's bytes into text."""
    taken = encoding or find_encoding(name, data)
    notes = () if encoding or _XML_ENCODING.match(data) else encoding_notes(taken, data)
    return Source(name, "".join(stream_text(name, data, taken)), notes)


def encoding_notes(found: str, data: bytes) -> tuple[str, ...]:
    """Return a note on an encoding that was found, unless the bytes leave no doubt."""
    if codec_of(found).startswith("utf") or data.isascii():
        return ()
    return (f"Took the encoding for {found}. If letters look wrong, set another.",)


def codec_of(encoding: str) -> str:
    """Return the codec for the name of an encoding. That for UTF-8 passes over a byte order mark."""
    try:
        "".encode(encoding)  # refuses codecs such as base64 too
        return codecs.lookup(encoding).name.replace("utf-8-sig", "utf-8").replace("utf-8", "utf-8-sig")
    except (LookupError, ValueError, TypeError):
        raise InputError(f"{encoding!r} is no known encoding. Try utf-8, cp1252 or shift_jis.") from None


def find_encoding(name: str, data: bytes) -> str:
    """Return the encoding that XML declares, or else what all the bytes show: the only accent may be last."""
    if declared := _XML_ENCODING.match(data):
        with naming(name):
            return codec_of(declared[1].decode())
    import chardet  # slow to import, and not needed until a file is opened

    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise InputError(f"{name} is not a text file.")
    return encoding


def stream_text(name: str, data: bytes, encoding: str) -> Iterator[str]:
    """Yield the text of a `Source` in runs of whole lines, reporting progress. There is at least one."""
    buffer = io.BytesIO(data)
    blank: str | None = ""  # white space at the start, held back until there is more
    text = io.TextIOWrapper(buffer, codec_of(encoding))
    try:
        while piece := text.read(_PIECE) + text.readline():
            report(f"Reading {name}", buffer.tell() / len(data))
            if "\0" in piece:
                raise InputError(f"{name} is not a text file.")
            if blank is not None and piece.isspace():
                blank += piece
            else:
                with naming(name):
                    piece = limits.composed((blank or "") + piece)
                yield piece
                blank = None
    except UnicodeError:
        raise InputError(
            f"{name} is cut off or damaged, or its encoding is not {encoding}: some bytes are no character."
        ) from None
    if blank is not None:
        raise InputError(f"{name} is empty.")


def _read(file: io.BufferedIOBase, most: int, name: str) -> bytes:
    content = io.BytesIO()
    while piece := file.read(min(4 * _PIECE, most - content.tell())):
        report(f"Opening {name}")
        content.write(piece)
    return content.getvalue()


def _measure(unpacked: gzip.GzipFile, name: str) -> int:
    """Count unpacked bytes, up to the limit, without keeping them: gzip's own count wraps at 4 GB."""
    size = 0
    while size <= limits.MAX_UNPACKED_BYTES and (piece := unpacked.read(_PIECE // 4)):
        report(f"Unpacking {name}")
        size += len(piece)
    return size


def check_unpacked_size(size: int, memory_per_byte: int = _MEMORY_PER_BYTE) -> None:
    """Refuse content of this many bytes if it is past the limit or cannot fit in memory."""
    if size > limits.MAX_UNPACKED_BYTES:
        raise InputError(
            f"its content is past the limit of {limits.MAX_UNPACKED_BYTES / 2**30:g} GB unpacked."
        )
    limits.check_memory(memory_per_byte * size, "Reading it")
