"""Outcomes that are known already, so that no answer is run twice."""

import contextlib
import functools
import hashlib
import json
import sqlite3
import sys
import sysconfig
import threading
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import course_utils
from course_utils.grading.scoring import CriterionMark, Outcome

KEPT, UNFINISHED = ".outcomes.sqlite", ".unfinished.sqlite"
_TABLE = "create table if not exists {}.outcomes (key blob primary key, outcome text)"


class Memory:
    """Outcomes, each under a digest of all that it depends on. One run at a time can open it."""

    def __init__(self, path: Path | str = ":memory:"):
        self._lock = threading.Lock()
        self._installation = hashlib.sha256(repr(_installation()).encode())
        self._table = sqlite3.connect(
            path, timeout=0, isolation_level=None, check_same_thread=False
        )
        try:
            self._table.executescript(
                "pragma locking_mode = exclusive; pragma main.journal_mode = wal;"
                f"pragma synchronous = normal; {_TABLE.format('main')};"
                "create table if not exists seed (seed text)"
            )
        except sqlite3.Error:
            self.close()
            raise

    def key(self, *parts: object) -> bytes:
        digest = self._installation.copy()
        digest.update(json.dumps(parts).encode())
        return digest.digest()

    def get(self, key: bytes) -> Outcome | None:
        rows = self._execute("select outcome from outcomes where key = ?", key)
        return _parsed(rows[0][0]) if rows else None

    def put(self, key: bytes, outcome: Outcome) -> None:
        self._execute("replace into outcomes values (?, ?)", key, json.dumps(asdict(outcome)))

    def first_seed(self, drawn: int) -> int:
        """The seed of a first run that was interrupted; or else `drawn`."""
        self._execute("insert into seed values (?)", str(drawn))
        return int(self._execute("select seed from seed order by rowid")[0][0])

    def copy(self, other: Path, source: str, target: str) -> None:
        """Copy outcomes between this memory, "main", and the file "other", if that can be done."""
        with contextlib.suppress(sqlite3.Error):
            self._table.execute("attach ? as other", [str(other)])
            try:
                self._table.execute(_TABLE.format(target))
                self._table.execute(
                    f"insert or ignore into {target}.outcomes select * from {source}.outcomes"
                )
            finally:
                self._table.execute("detach other")

    def close(self) -> None:
        self._table.close()

    def _execute(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return self._table.execute(statement, values).fetchall()


@contextlib.contextmanager
def folders_memory(out: Path) -> Iterator[Memory]:
    """The memory of a grades folder. A failed run leaves no trace; an interrupted one goes on."""
    path, is_done = out / UNFINISHED, True
    try:
        with contextlib.closing(Memory(path)) as memory:
            if (out / KEPT).exists():
                memory.copy(out / KEPT, "other", "main")
            yield memory
            memory.copy(out / KEPT, "main", "other")
    except KeyboardInterrupt:
        is_done = False
        raise
    except sqlite3.Error as error:
        is_done = error.sqlite_errorcode != sqlite3.SQLITE_BUSY
        cause = f"Cannot write in {out}: {error}." if is_done else f"Another run is using {out}."
        raise OSError(cause) from None
    finally:
        for leftover in out.glob(f"{UNFINISHED}*") if is_done else ():
            leftover.unlink()


@functools.lru_cache(maxsize=1024)
def _parsed(text: str) -> Outcome:
    """Most of a class's outcomes are alike, and the cache lets their entries share one."""
    stored = json.loads(text)
    marks = (CriterionMark._make([*rest, tuple(cases)]) for *rest, cases in stored.pop("criteria"))
    return Outcome(**stored, criteria=tuple(marks))


def _installation() -> list[Any]:
    """What changes when the course is edited or a library is installed."""
    sources = sorted(Path(course_utils.__file__).parent.rglob("*.py"))
    libraries = Path(sysconfig.get_path("purelib")).glob("*.dist-info")
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).digest()
    return [sys.version, digest, sorted(library.name for library in libraries)]
