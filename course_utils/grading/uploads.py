"""Find the files in folders and zips. Nothing is unpacked to disk."""

import contextlib
import functools
import io
import lzma
import os
import re
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from course_utils.grading.reading.cells import Unreadable
from course_utils.grading.running.protocol import MEGABYTE
from course_utils.grading.settings import Limits

MAX_ZIP_FILES = 100_000
#: A zip may pass `Limits.zip_mb` if it unpacks to no more than this many times its own size.
MAX_ZIP_RATIO = 100
# Not every name that starts with a full stop: Moodle starts its names with the student's.
_LITTER = re.compile(
    r"__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|~\$.*|\._(?!\d+_assignsubmission_).*"
    r"|\.(?:DS_Store|git\w*|ipynb_checkpoints|venv|vscode|idea|config|\w+_cache|~lock\..*)"
)
_UTF8_FLAG = 0x800
_DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)


@dataclass(frozen=True, slots=True, eq=False)
class Upload:
    """One file, which is read only when it is needed."""

    #: The folder or zip that the instructor named, and the path within it.
    source: Path
    parts: tuple[str, ...]
    modified: float
    size: int
    opener: Callable[[], bytes]
    #: A file or folder that a system or an editor has left. It is listed, and never read.
    is_litter: bool = False

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    def read(self, limits: Limits) -> bytes:
        if self.size > limits.file_mb * MEGABYTE:
            raise Unreadable(f"is larger than the limit of {limits.file_mb:g} MB")
        try:
            return self.opener()
        except _DAMAGED as error:
            raise Unreadable(f"cannot be read ({error})") from None


def find_uploads(
    paths: Sequence[Path], limits: Limits, skip: Collection[Path], stack: contextlib.ExitStack
) -> Iterator[Upload]:
    """Every file in `paths`, but for `skip`. Zips stay open as long as `stack`.

    A zip in `paths` that is damaged or unsafe is a `ValueError`; one that a student handed in is
    an upload that cannot be read.
    """
    skipped = {path.resolve() for path in skip}
    for path in dict.fromkeys(Path(os.path.abspath(path)) for path in paths):  # noqa: PTH100
        if path.is_dir():
            found = _in_folder(path, skipped - {path.resolve()})
        elif not path.is_file():
            raise FileNotFoundError(f"{path} is not a file or a folder")
        elif path.suffix.lower() == ".zip":
            try:
                archive = stack.enter_context(_opened(path, path.stat().st_size, limits))
            except Unreadable as refusal:
                raise ValueError(f"Refused: {path} {refusal}.") from None
            found = _in_zip(path, (), lambda archive=archive: archive)  # type: ignore[misc]
        else:
            found = iter([_on_disk(path.parent, path.resolve(), (path.name,))])
        for upload in found:
            is_zip = upload.name.lower().endswith(".zip") and not upload.is_litter
            yield from _unzipped(upload, limits) if is_zip else [upload]


def _litter(source: Path, parts: tuple[str, ...]) -> Upload | None:
    """The outermost part of a path that is litter, if there is one."""
    for depth, part in enumerate(parts, 1):
        if _LITTER.fullmatch(part):
            return Upload(source, parts[:depth], 0, 0, bytes, is_litter=True)
    return None


def _on_disk(source: Path, path: Path, parts: tuple[str, ...]) -> Upload:
    names = (part.encode(errors="surrogateescape") for part in parts)
    parts, status = tuple(map(_as_text, names)), path.lstat()
    if litter := _litter(source, parts):
        return litter
    if path.is_symlink() or not path.is_file():
        # A link among a student's files could point at the solutions.
        return Upload(source, parts, 0, 0, _refusal("is a link or a device, not a file"))
    return Upload(source, parts, status.st_mtime, status.st_size, path.read_bytes)


def _in_folder(source: Path, skipped: set[Path], parts: tuple[str, ...] = ()) -> Iterator[Upload]:
    for path in sorted(source.joinpath(*parts).iterdir()):
        if path.parent.resolve() / path.name in skipped:
            continue
        if path.is_dir() and not path.is_symlink() and not _LITTER.fullmatch(path.name):
            yield from _in_folder(source, skipped, (*parts, path.name))
        else:
            yield _on_disk(source, path, (*parts, path.name))


def _as_text(name: bytes) -> str:
    return unicodedata.normalize("NFC", name.decode(errors="backslashreplace"))


def _refusal(reason: str) -> Callable[[], bytes]:
    def refuse() -> bytes:
        raise Unreadable(reason)

    return refuse


def _opened(file: Path | io.BytesIO, size: int, limits: Limits) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(file)
    except (*_DAMAGED, ValueError):
        raise Unreadable("is not a complete zip") from None
    with contextlib.ExitStack() as on_refusal:
        on_refusal.callback(archive.close)
        members = archive.infolist()
        if len(members) > MAX_ZIP_FILES:
            raise Unreadable(f"holds more than {MAX_ZIP_FILES:,} files")
        limit = max(limits.zip_mb * MEGABYTE, MAX_ZIP_RATIO * size)
        if sum(member.file_size for member in members) > limit:
            raise Unreadable(f"unpacks to more than the limit of {limit / MEGABYTE:,.0f} MB")
        for member in members:
            if re.search(r"^[/\\].|^[a-zA-Z]:[/\\]|(^|[/\\])\.\.([/\\]|$)", member.filename):
                raise Unreadable(f"has a path that leads out of it: {member.filename!r}")
        on_refusal.pop_all()
    return archive


def _in_zip(
    source: Path, above: tuple[str, ...], archive: Callable[[], zipfile.ZipFile]
) -> Iterator[Upload]:
    def read(member: zipfile.ZipInfo) -> bytes:
        with archive().open(member) as file:
            return file.read(member.file_size)  # Without a size, it would unpack all that is there.

    for member in archive().infolist():
        # Many zips hold UTF-8 names without saying so.
        name = _as_text(
            member.filename.encode("utf-8" if member.flag_bits & _UTF8_FLAG else "cp437")
        )
        parts = tuple(part for part in re.split(r"[/\\]", name) if part not in ("", "."))
        if litter := _litter(source, above + parts):
            yield litter
        elif parts and not member.is_dir():
            modified = time.mktime((*member.date_time, 0, 0, -1))
            opener = functools.partial(read, member)
            yield Upload(source, above + parts, modified, member.file_size, opener)


@functools.lru_cache(maxsize=1)
def _inner_zip(upload: Upload, limits: Limits) -> zipfile.ZipFile:
    return _opened(io.BytesIO(upload.read(limits)), upload.size, limits)


def _unzipped(upload: Upload, limits: Limits) -> list[Upload]:
    """The files in a zip that lies among the submissions. Zips within that are left shut."""
    try:
        inside = list(_in_zip(upload.source, upload.parts, lambda: _inner_zip(upload, limits)))
    except Unreadable as refusal:
        return [Upload(upload.source, upload.parts, upload.modified, 0, _refusal(str(refusal)))]
    return inside if any(not found.is_litter for found in inside) else [upload]
