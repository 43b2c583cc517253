"""Find a data file, and open it whether or not it is compressed."""

import io
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import pyarrow as pa


def _open_zip(raw: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(raw)
    # macOS adds a shadow of every file to the archives that it makes.
    names = [n for n in archive.namelist() if not n.endswith("/") and not n.startswith("__MACOSX")]
    if len(names) != 1:
        raise zipfile.BadZipFile(f"it holds {len(names)} files, not one: unpack it first")
    return archive.open(names[0])


DECOMPRESSORS: dict[str, Any] = {
    ".zip": _open_zip,
    ".gz": partial(pa.CompressedInputStream, compression="gzip"),
    ".bz2": partial(pa.CompressedInputStream, compression="bz2"),
    ".xz": lzma.open,
    ".zst": partial(pa.CompressedInputStream, compression="zstd"),
}


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Open a file, whose suffix tells its compression."""
    decompressor = DECOMPRESSORS.get(path.suffix.lower())
    # Arrow reads its own kind of file without the GIL and without a copy.
    with pa.OSFile(str(path)) as raw:
        yield decompressor(raw) if decompressor else raw


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    with open_bytes(path) as file:
        yield from (line.removeprefix("\ufeff") for line in io.TextIOWrapper(file, encoding))


def find_file(folder: str | Path, name: str) -> Path:
    """The file `name` in `folder`, or a compressed form of it such as `name.zip`."""
    folder = Path(folder).expanduser()
    if not folder.is_dir():
        raise FileNotFoundError(f"{folder} is not a folder: give the folder that holds {name}")
    for suffix in ["", *DECOMPRESSORS]:
        if (path := folder / f"{name}{suffix}").is_file():
            return path
    raise FileNotFoundError(f"{folder} holds neither {name} nor {name}.zip")
