"""The workspace file: a zip archive of one JSON manifest, and of the arrays and long texts that it names."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar, cast

import treemrf
from treemrf.core import limits
from treemrf.core.errors import InputError
from treemrf.formats.text.output import extension_of, writing_bytes
from treemrf.formats.text.source import check_unpacked_size, naming
from treemrf.formats.text.standard_input import is_stream, open_bytes
from treemrf.formats.workspace.members import Members
from treemrf.formats.workspace.migrations import VERSION, migrated
from treemrf.formats.workspace.values import Decoder, Encoder
from treemrf.model.network import Model

EXTENSION = ".treemrf"

_MANIFEST = "workspace.json"
_FORMAT = "TreeMRF workspace"
_LARGEST_MANIFEST = 2**25
_MEMORY_PER_BYTE = 2
# What the zip, JSON and array readers, and our own constructors, raise for content that is not as written.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError, SyntaxError, TokenError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
)

Part = TypeVar("Part")


class Workspace:
    """An open workspace file. Its ``parts``, by name, are decoded only on request."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        entries = archive.infolist()
        if _MANIFEST not in archive.namelist():
            raise InputError("it is a zip archive, but not a workspace.")
        limits.check_limit(archive.getinfo(_MANIFEST).file_size, _LARGEST_MANIFEST, "bytes of manifest")
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise ValueError("it is packed by another method than deflate")
        with archive.open(_MANIFEST) as member:
            manifest = json.loads(member.read(_LARGEST_MANIFEST))
        if manifest["format"] != _FORMAT:
            raise InputError("it is a zip archive, but not a workspace.")
        if manifest["version"] > VERSION:
            raise InputError(
                f"it was saved by a newer version of TreeMRF Explorer, in format {manifest['version']}. "
                f"This one reads format {VERSION}: update it to open the file."
            )
        check_unpacked_size(sum(entry.file_size for entry in entries), _MEMORY_PER_BYTE)
        self.parts: dict[str, Any] = dict(manifest["parts"])
        self._version = manifest["version"]
        self._decoder = Decoder(Members(archive))

    def read(self, part: str, kind: type[Part]) -> Part:
        """Return a part as a dataclass of this kind. A field that is not in the file takes its default."""
        return cast(Part, self._decoder.decode(self._current(part), kind, part))

    def model(self) -> Model:
        """Return the model of the Inference tab."""
        if "inference" not in self.parts:
            raise InputError("this workspace holds no model, only a table.")
        return cast(Model, self._decoder.decode(self._current("inference")["model"], Model, "model"))

    def _current(self, part: str) -> Any:
        return migrated(part, self.parts[part], self._version, self._decoder)


def write_workspace(parts: Mapping[str, object], path: str | Path) -> None:
    """Save dataclasses by name, whole or not at all."""
    with (
        writing_bytes(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        encoder = Encoder(Members(archive))
        manifest = {
            "format": _FORMAT,
            "version": VERSION,
            "written_by": treemrf.__version__,
            "parts": {name: encoder.encode(part) for name, part in parts.items()},
        }
        text = json.dumps(manifest, indent=1)
        archive.writestr(_MANIFEST, text)
        with naming(Path(path).name):  # What could not be opened again must not pass for saved.
            limits.check_limit(len(text), _LARGEST_MANIFEST, "bytes of manifest")
            check_unpacked_size(sum(entry.file_size for entry in archive.infolist()), memory_per_byte=0)


@contextmanager
def reading_workspace(path: str | Path) -> Iterator[Workspace]:
    """Open a workspace file. Any damage that the block meets is an InputError that names the file."""
    path = Path(path)
    stack = ExitStack()
    try:
        file = stack.enter_context(open_bytes(path))
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror or error}.") from None
    try:
        with stack, naming(path.name), zipfile.ZipFile(file) as archive:
            yield Workspace(archive)
    except InputError:
        raise
    except _DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{path.name} is cut off, damaged or not a workspace ({cause[:200]}). Try another copy."
        ) from None


def is_workspace(path: str | Path) -> bool:
    """Return whether a file is named as a workspace, or is one under another name."""
    if extension_of(path) == EXTENSION:
        return True
    try:
        if is_stream(Path(path)):
            return False
        with open_bytes(Path(path)) as file, zipfile.ZipFile(file) as archive:
            return _MANIFEST in archive.namelist()
    except _DAMAGE:
        return False


def workspace_model(path: str | Path) -> Model:
    """Return the model that a workspace holds, with its label noise."""
    with reading_workspace(path) as workspace:
        return workspace.model()
