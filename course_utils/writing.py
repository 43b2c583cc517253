"""Write a command's files all together or not at all, and never over somebody's own."""

import contextlib
import functools
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

LEDGER = ".written.json"


class Update:
    """Changes to a folder. Files are staged, and `commit` puts them in place.

    If the `with` block ends in an exception, even after `commit`, the folder is as it was.
    """

    def __init__(self, folder: Path):
        self.folder = folder
        self._staged: dict[str, Path] = {}
        self._undo = contextlib.ExitStack()

    def __enter__(self) -> Self:
        self._make_folder(self.folder)
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error:
            self._undo.close()
        elif self._staged:
            shutil.rmtree(self._scratch, ignore_errors=True)

    @functools.cached_property
    def _scratch(self) -> Path:
        # In the folder itself, because only a move within one disk cannot stop half way.
        path = Path(tempfile.mkdtemp(prefix=".writing-", dir=self.folder))
        self._undo.callback(shutil.rmtree, path, ignore_errors=True)
        return path

    def stage(self, name: str) -> Path:
        """Where to write the file that is to become `name`, a path within the folder."""
        return self._staged.setdefault(name, self._scratch / f"{len(self._staged)}.new")

    def stage_folder(self, source: Path) -> None:
        for path in filter(Path.is_file, source.rglob("*")):
            shutil.copy(path, self.stage(path.relative_to(source).as_posix()))

    def commit(self) -> None:
        for name, staged in self._staged.items():
            self._put(name, staged)

    def _put(self, name: str, staged: Path | None) -> None:
        """Move a staged file into place; or, with None, delete the file that is there."""
        target, spare = self.folder / name, self._scratch / f"{_digest(name.encode())}.old"
        self._make_folder(target.parent)
        if existed := target.exists():
            shutil.copy2(target, spare)
        try:
            if staged:
                staged.replace(target)
            else:
                target.unlink()
        except PermissionError:
            raise OSError(f"Cannot replace {target}. Close it, and run again.") from None
        if existed:
            self._undo.callback(os.replace, spare, target)
        else:
            self._undo.callback(target.unlink)

    def _make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make_folder(folder.parent)
            folder.mkdir()
            self._undo.callback(_remove_if_empty, folder)


class Rewrite(Update):
    """An update of a folder that a command writes again and again.

    A ledger in the folder has a digest of each file that was written. Only such a file, unedited,
    is replaced; and one that is not staged again is deleted.
    """

    def __init__(self, folder: Path):
        super().__init__(folder)
        #: By name: the digests of the file's last two versions, in case a commit was cut off.
        self.ledger: dict[str, list[str]] = {}
        self._unlisted: set[str] = set()

    def read_ledger(self) -> Self:
        if (path := self.folder / LEDGER).exists():
            try:
                self.ledger = dict(json.loads(path.read_bytes()))
            except (ValueError, TypeError):
                raise ValueError(f"{path} is damaged. Delete it, and run again.") from None
        return self

    def stage_for_editing(self, name: str) -> Path:
        """As `stage`, for a file that is the user's from now on."""
        self._unlisted.add(name)
        return self.stage(name)

    def adopt(self, names: Iterable[str], copies: str) -> bool:
        """Take over files that no ledger vouches for, keeping a copy of each under `copies`."""
        found = [name for name in names if (self.folder / name).is_file()]
        for name in found:
            shutil.copy2(self.folder / name, self.stage_for_editing(f"{copies}/{name}"))
            self.vouch_for(name)
        return bool(found)

    def vouch_for(self, name: str) -> None:
        """Let this file be replaced as it now is."""
        if (self.folder / name).is_file():
            self.ledger[name] = [_file_digest(self.folder / name)]

    def is_replaceable(self, name: str) -> bool:
        path = self.folder / name
        if not os.path.lexists(path):
            return True
        return path.is_file() and _file_digest(path) in self.ledger.get(name, ())

    def require_replaceable(self, *names: str) -> None:
        for name in names:
            if not self.is_replaceable(name):
                why = "has been edited" if name in self.ledger else "is not this command's file"
                raise ValueError(
                    f"{self.folder / name} {why}, and would be overwritten. Move or rename it, "
                    "or choose another --out. Nothing was changed."
                )

    def commit(self) -> None:
        digests = {name: _file_digest(staged) for name, staged in self._staged.items()}
        changed = [name for name, digest in digests.items() if self._differs(name, digest)]
        self.require_replaceable(*changed)
        gone = [name for name in self.ledger if name not in digests and self._is_inside(name)]
        ledger = {name: self.ledger[name] for name in gone}
        for name in digests.keys() - self._unlisted:
            ledger[name] = list(dict.fromkeys([digests[name], *self.ledger.get(name, ())]))[:2]
        self.stage(LEDGER).write_text(json.dumps(ledger, sort_keys=True), encoding="utf-8")
        for name in [LEDGER, *changed]:
            self._put(name, self._staged[name])
        for name in filter(self.is_replaceable, gone):
            self._put(name, None)

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        super().__exit__(error)
        if not error:
            for folder in {Path(name).parent for name in self.ledger} - {Path()}:
                _remove_if_empty(self.folder / folder)

    def _differs(self, name: str, digest: str) -> bool:
        """Whether a staged file is news. If it is not, somebody's edit of it can stay."""
        path = self.folder / name
        if not path.is_file():
            return True
        if self.ledger.get(name, [""])[0] == digest and not self.is_replaceable(name):
            return False
        return _file_digest(path) != digest

    def _is_inside(self, name: str) -> bool:
        path = self.folder / name
        return path.is_file() and path.resolve().is_relative_to(self.folder.resolve())


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Where to write a file that becomes `path` only once it is complete."""
    with Update(path.parent) as update:
        yield update.stage(path.name)
        update.commit()


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _file_digest(path: Path) -> str:
    return _digest(path.read_bytes())
