"""The grader's side of one answer's process: send the job and the inputs, collect what returns."""

import contextlib
import json
import os
import pickle
import signal
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from course_utils.checking import Raised
from course_utils.grading.running import protocol
from course_utils.grading.running.launching import Launcher, remove
from course_utils.grading.running.protocol import MAX_RESULT_MB, MEGABYTE, Job, Step, TooLarge
from course_utils.grading.running.watching import OUT_OF_TIME, Stop, Watch, out_of_memory

#: How many statements that hang or crash may be left out, one after another.
MAX_LEFT_OUT = 3


@dataclass
class Trial:
    """All that is known of one run of an answer."""

    #: The statements that raised or had to be left out, each with the cause.
    failed_steps: list[tuple[Step, str]] = field(default_factory=list)
    #: `protocol.MISSING`, an off-limits name, or nothing.
    obstacle: str = ""
    #: One for each case that was reached: `plain` bytes, or the exception.
    results: list[bytes | Raised] = field(default_factory=list)
    stop: Stop | None = None
    #: The statement that was running at the stop; None once the answer is defined.
    running: Step | None = None
    started: bool = False


def run_trial(
    launcher: Launcher, job: Job, inputs: Sequence[bytes], cancelled: threading.Event
) -> Trial:
    """Run an answer on pickled inputs. A statement that ends the process fails alone."""
    left_out: list[tuple[Step, str]] = []
    while True:
        trial = _run_once(launcher, job, inputs, cancelled)
        step, stop = trial.running, trial.stop
        if not step or not stop or stop.is_doubtful or len(left_out) == MAX_LEFT_OUT:
            trial.failed_steps[:0] = left_out
            return trial
        left_out.append((step, f"It {stop.cause}"))
        job = job._replace(steps=tuple(other for other in job.steps if other != step))


def _run_once(
    launcher: Launcher, job: Job, inputs: Sequence[bytes], cancelled: threading.Event
) -> Trial:
    trial = Trial()
    with contextlib.ExitStack() as stack:
        folder = tempfile.TemporaryDirectory(dir=launcher.root, ignore_cleanup_errors=True)
        stack.callback(remove, folder)
        output = stack.enter_context(tempfile.TemporaryFile())
        (their_input, sending), (receiving, their_output) = os.pipe(), os.pipe()
        requests, replies = os.fdopen(sending, "wb"), os.fdopen(receiving, "rb")
        stack.enter_context(replies)
        stack.callback(_hang_up, requests)
        try:
            pid = launcher.start(Path(folder.name), [their_input, their_output, output.fileno()])
        finally:
            os.close(their_input)
            os.close(their_output)
        watch = Watch(pid, Path(folder.name), output.fileno(), cancelled, job.deadline)
        watch.start()
        has_gone = False
        try:
            _converse(trial, job, inputs, requests, replies, watch)
        except (EOFError, OSError):
            has_gone = True
        except TooLarge:
            trial.stop = Stop(f"returned more than the limit of {MAX_RESULT_MB} MB")
        except (ValueError, TypeError, RecursionError):
            trial.stop = Stop("wrote to the channel that carries its results")
        finally:
            watch.check()
            watch.done.set()
            watch.join()
            code = launcher.finish()
        if cancelled.is_set():
            raise CancelledError
        if not trial.started and watch.stop is not OUT_OF_TIME:
            output.seek(0)
            said = output.read(4000).decode(errors="replace")
            raise OSError(f"A process for the answers could not be started.\n{said}")
    trial.stop = watch.stop or trial.stop or (_ended(code) if has_gone else None)
    return trial


def _converse(
    trial: Trial,
    job: Job,
    inputs: Sequence[bytes],
    requests: IO[bytes],
    replies: IO[bytes],
    watch: Watch,
) -> None:
    pickle.dump(job, requests)
    requests.flush()
    protocol.receive(replies, 0)
    trial.started = True
    watch.allow(job.allowance)
    steps = iter(job.steps)
    while (message := protocol.receive(replies, 2000))[0] != protocol.READY:
        if message[0] == protocol.STEP_FAILED and trial.running:
            trial.failed_steps.append((trial.running, message[1].decode()))
            watch.check()
            if watch.stop:
                return
            trial.running = None
        elif message[0] != protocol.STEP or not (step := next(steps, None)):
            raise ValueError
        else:
            trial.running = step
    trial.obstacle, trial.running = message[1].decode(), None
    watch.allow(job.allowance)

    room = MAX_RESULT_MB * MEGABYTE
    # In lockstep, so that no hidden input is in the process while it answers a visible case.
    for case in () if trial.obstacle else inputs:
        requests.write(case)
        requests.flush()
        tag, content = protocol.receive(replies, room)
        room -= len(content)
        if tag == protocol.RETURNED:
            trial.results.append(content)
            continue
        raised = Raised(*(_printable(part) for part in json.loads(content)))
        if raised.kind.endswith("MemoryError"):
            trial.stop = out_of_memory(job.allowance)
            return
        trial.results.append(raised)


def _printable(part: object) -> str:
    return str(part)[:500].encode(errors="replace").decode()


def _hang_up(requests: IO[bytes]) -> None:
    with contextlib.suppress(OSError):
        requests.close()


def _ended(code: int) -> Stop:
    if code >= 0:
        return Stop(f"ended its process, with exit code {code}. Return the result instead")
    # Nothing in a confined process can send SIGKILL: the machine may have run out of memory.
    return Stop(f"crashed: {signal.strsignal(-code)}", is_doubtful=-code == signal.SIGKILL)
