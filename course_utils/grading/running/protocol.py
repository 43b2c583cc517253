"""What passes between the grader and an answer's process.

The grader sends pickles: a `Job`, then the inputs of one case at a time. The process sends back
only tagged bytes, which the grader never trusts.
"""

import math
import struct
from typing import IO, NamedTuple

MAX_RESULT_MB = 32
MEGABYTE = 2**20

#: Before each step; after a step that raised; after the last; and the two ends of a call.
STEP, STEP_FAILED, READY, RETURNED, RAISED = b"S", b"F", b"R", b"V", b"E"
#: What READY carries, unless it is an off-limits name or empty.
MISSING = "missing"

_HEADER = struct.Struct("!cQ")


class Step(NamedTuple):
    """A top-level statement of the learner's, where it stands, and the packages that it imports."""

    label: str
    line: int
    text: str
    packages: tuple[str, ...]


class Allowance(NamedTuple):
    """What one exercise may use."""

    cpu_seconds: float
    memory_mb: float
    output_mb: float


class Job(NamedTuple):
    exercise: str
    steps: tuple[Step, ...]
    allowance: Allowance
    #: Where there is no confinement, refuse the same things in Python.
    rehearse: bool = False
    #: When the answer must end, by `time.monotonic`, however often it is started.
    deadline: float = math.inf


class TooLarge(Exception):
    """A message is longer than the reader allows."""


def send(stream: IO[bytes], tag: bytes, content: bytes = b"") -> None:
    stream.write(_HEADER.pack(tag, len(content)) + content)
    stream.flush()


def receive(stream: IO[bytes], max_bytes: int) -> tuple[bytes, bytes]:
    """The next tag and its content. `EOFError` if the sender has gone."""
    header = stream.read(_HEADER.size)
    if len(header) < _HEADER.size:
        raise EOFError
    tag, length = _HEADER.unpack(header)
    if length > max_bytes:
        raise TooLarge
    if len(content := stream.read(length)) < length:
        raise EOFError
    return tag, content
