"""Start an answer's process: forked from a server on Linux, and afresh elsewhere."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from course_utils.grading.running.confinement import course_secrets

CAN_FORK = sys.platform == "linux"
_ONE_THREAD = ["OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR"]


class Isolation(NamedTuple):
    """How far answers are kept from the machine."""

    confine: bool
    #: The instructor's files, in case they lie among the libraries, which answers may read.
    secrets: Sequence[Path] = ()
    #: An account for answers to run as. Only root can change to it.
    user: str | None = None
    #: Without confinement, still refuse what it would.
    rehearse: bool = False


class Launcher:
    """Starts processes for one chapter, one at a time, each in a new interpreter."""

    def __init__(self, chapter: str):
        self.chapter = chapter
        self._root = tempfile.TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True)
        self.root = Path(self._root.name).resolve()

    def start(self, scratch: Path, streams: Sequence[int]) -> int:
        """Start a process with these three standard streams, and return its id."""
        code = "from course_utils.grading.running.answering import load, serve"
        code += f"; serve(load({self.chapter!r}))"
        self._process = self._python(code, scratch, *streams)
        return self._process.pid

    def finish(self) -> int:
        """End that process and its children, and return its exit code."""
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True):
                child.kill()
        self._process.kill()
        return self._process.wait()

    def close(self) -> None:
        remove(self._root)

    def _python(self, code: str, folder: Path, *streams: int) -> subprocess.Popen[bytes]:
        needed = ["LD_LIBRARY_PATH"] if CAN_FORK else ["PATH", "SYSTEMROOT", "USERPROFILE"]
        environment = {
            **{name: os.environ[name] for name in needed if name in os.environ},
            **{f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD},
            "OMP_THREAD_LIMIT": "1",
            "JOBLIB_MULTIPROCESSING": "0",
            # Arrow's own allocator reserves a gigabyte at once, which would count as used.
            "ARROW_DEFAULT_MEMORY_POOL": "system",
            "CUDA_VISIBLE_DEVICES": "",
            "MPLBACKEND": "Agg",
            "HOME": str(folder),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
        }
        stdin, stdout, stderr = streams
        return subprocess.Popen(
            [sys.executable, "-P", "-c", code],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=folder,
            env=environment,
            # Ctrl-C is for the grader, and must not look like a crash.
            process_group=0 if os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )


class ForkingLauncher(Launcher):
    """Has a server fork each process, which takes a hundredth of the time."""

    def __init__(self, chapter: str, isolation: Isolation):
        super().__init__(chapter)
        if isolation.user:
            self.root.chmod(0o711)
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            code, log = (
                "from course_utils.grading.running.server import main; main()",
                self._log.fileno(),
            )
            self._process = self._python(code, self.root, theirs.fileno(), log, log)
        # A path outside the libraries is unreadable anyway, and may hold a student's name.
        libraries = [Path(p).resolve() for p in ("/usr", sys.prefix, sys.base_prefix, *sys.path)]
        secrets = [
            str(path)
            for path in map(Path.resolve, [*course_secrets(), *isolation.secrets])
            if any(map(path.is_relative_to, libraries))
        ]
        setup = {**isolation._asdict(), "chapter": chapter, "secrets": secrets}
        self._socket.send(json.dumps(setup).encode())

    def start(self, scratch: Path, streams: Sequence[int]) -> int:
        return self._ask(bytes(scratch), streams)

    def finish(self) -> int:
        return self._ask(b".", [])

    def close(self) -> None:
        self._socket.close()
        self._process.kill()
        self._process.wait()
        self._log.close()
        super().close()

    def _ask(self, request: bytes, streams: Sequence[int]) -> int:
        try:
            socket.send_fds(self._socket, [request], streams)
            return int(self._socket.recv(32))
        except (OSError, ValueError):
            self._log.seek(0)
            said = self._log.read().decode(errors="replace")[-2000:]
            raise OSError(f"The process that starts the answers has stopped.\n{said}") from None


def new_launcher(chapter: str, isolation: Isolation) -> Launcher:
    return ForkingLauncher(chapter, isolation) if CAN_FORK else Launcher(chapter)


def remove(folder: tempfile.TemporaryDirectory[str]) -> None:
    """Remove a folder that an answer has written in, as far as it can be removed."""
    with contextlib.suppress(RecursionError, OSError):
        folder.cleanup()
