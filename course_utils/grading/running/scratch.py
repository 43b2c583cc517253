"""An answer's own folder: what works in it under confinement, and a rehearsal without."""

import errno
import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

_SYSTEM_FOLDERS = ("/dev", "/etc", "/lib", "/proc", "/sys", "/usr", "/Library", "/System")
_REFUSED_EVENTS = {"os.exec", "os.fork", "os.system", "socket.connect", "subprocess.Popen"}


def accept_file_attributes(scratch: Path) -> None:
    """Let `shutil.copy` and its like succeed in `scratch`.

    Landlock cannot tell whose permissions or dates are being set, so the kernel refuses them for
    every file. For the answer's own files the refusal is passed over: they keep what they have.
    """

    def lenient(call: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(call)
        def attempt(path: Any, *arguments: Any, **options: Any) -> None:
            try:
                call(path, *arguments, **options)
            except PermissionError:
                if not _is_within(path, scratch):
                    raise
                os.stat(path)  # noqa: PTH116

        return attempt

    def truncate(path: Any, length: int) -> None:
        with open(path, "r+b", closefd=not isinstance(path, int)) as file:
            file.truncate(length)

    names = ("chmod", "fchmod", "chown", "fchown", "utime")
    vars(os).update({name: lenient(getattr(os, name)) for name in names}, truncate=truncate)


def rehearse_confinement(scratch: Path) -> None:
    """Refuse what confinement would, to warn a learner who has none. It protects nothing."""
    named = [*_SYSTEM_FOLDERS, sys.prefix, sys.base_prefix, str(Path(__file__).parents[2])]
    named += [entry for entry in sys.path if entry.endswith("-packages")]
    readable = [Path(folder).resolve() for folder in named]

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(path := arguments[0], int) and path != os.devnull:
            writes = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            allowed = [scratch] if writes else [scratch, *readable]
            if not any(_is_within(path, folder) for folder in allowed):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
        elif event in _REFUSED_EVENTS:
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))

    sys.addaudithook(audit)


def _is_within(path: Any, folder: Path) -> bool:
    name = f"/proc/self/fd/{path}" if isinstance(path, int) else os.fsdecode(path)
    return Path(name).resolve().is_relative_to(folder)
