"""Compressed files, known by their first bytes."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, TYPE_CHECKING

from sqlfuzzy.model.errors import InputError, LimitError, SqlfuzzyError, listing

if TYPE_CHECKING:
    from zipfile import ZipFile

MAX_BYTES = 2 * 1024**3
_MAGIC = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"BZh": "bzip2",
    b"\xfd7zXZ\0": "xz",
    b"PK\3\4": "zip",
}
_MODULES = {
    "gzip": "gzip",
    "zstd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
    "bzip2": "bz2",
    "xz": "lzma",
}
_SUFFIXES = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz", ".zip")


def inner_suffix(path: Path, *, look_inside: bool = True) -> str:
    """The suffix of the file once it is unpacked."""
    suffix = path.suffix.lower()
    if suffix == ".zip" and look_inside:
        with opened(path) as (file, _):
            return Path(file.name).suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in _SUFFIXES else suffix


@contextmanager
def opened(path: Path) -> Iterator[tuple[IO[bytes], str | None]]:
    """The file's unpacked bytes, and the name of its compression. Keep the block to reading them."""
    try:
        with ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            start = file.read(6)
            file.seek(0)
            packing = next((name for magic, name in _MAGIC.items() if start.startswith(magic)), None)
            if packing == "zip":
                from zipfile import ZipFile

                archive = stack.enter_context(ZipFile(file))
                if _is_workbook(archive):
                    packing = None
                    file.seek(0)
                else:
                    file = stack.enter_context(archive.open(_only_member(archive, path)))
            elif packing:
                file = stack.enter_context(import_module(_MODULES[packing]).open(file))
            yield file, packing
    except (SqlfuzzyError, MemoryError):
        raise
    except Exception as error:  # each codec has error classes of its own
        raise InputError(f"Cannot read {path.name}: {getattr(error, 'strerror', None) or error}.") from None


def unpacked(path: Path) -> bytes:
    """All of a file, for the formats that DuckDB cannot read where they are."""
    blocks: list[bytes] = []
    size = 0
    with opened(path) as (file, packing):
        stated = 0 if packing else path.stat().st_size
        while block := file.read(1024**2):
            blocks.append(block)
            size += len(block)
            if max(size, stated) > MAX_BYTES:
                raise LimitError(
                    f"{path.name} has to be converted before it is mined, and is over the limit of "
                    f"{MAX_BYTES // 1024**3} GB for that. Save it as Parquet, or as a plain CSV in UTF-8."
                )
    return b"".join(blocks)


def _is_workbook(archive: "ZipFile") -> bool:
    return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


def _only_member(archive: "ZipFile", path: Path) -> str:
    # macOS adds hidden files of its own.
    members = [name for name in archive.namelist() if not name.endswith("/") and not Path(name).name.startswith(".")]
    if len(members) != 1:
        raise InputError(f"{path.name} holds {len(members)} files: {listing(members)}. Unpack the one to mine.")
    return members[0]
