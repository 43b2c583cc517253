"""Run a class's answers, a chapter at a time, with few of them held in memory."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future

from tqdm import tqdm

from course_utils.grading.entries import Entry
from course_utils.grading.marker import Marker
from course_utils.grading.scoring import Outcome
from course_utils.grading.settings import Settings
from course_utils.grading.students import Bundle
from course_utils.grading.submissions import read_bundle

#: Entries read ahead, so that one endless loop leaves no core idle.
READ_AHEAD = 100

Pending = tuple[Entry, dict[str, Future[Outcome]]]


def run_bundles(
    work: Iterable[Bundle], settings: Settings, new_marker: Callable[[str], Marker]
) -> tuple[list[Entry], int]:
    """An entry without points for each bundle, and how many answers had to be run."""
    ordered = sorted(work, key=lambda bundle: (bundle.chapter or "", bundle.student))
    entries, n_run = [], 0
    with tqdm(desc="Grading", total=len(ordered), delay=1, mininterval=1) as progress:
        for chapter, group in itertools.groupby(ordered, key=lambda bundle: bundle.chapter):
            with new_marker(chapter or "") as marker:
                for entry, futures in _in_turn(_submitted(b, settings, marker) for b in group):
                    entry.submission.outcomes = {n: one.result() for n, one in futures.items()}
                    entries.append(entry)
                    progress.update()
            n_run += marker.n_run
    return entries, n_run


def _submitted(bundle: Bundle, settings: Settings, marker: Marker) -> Pending:
    submission, answers = read_bundle(bundle, settings)
    submission.seed, submission.confined = marker.seed, marker.isolation.confine
    futures = {e.name: marker.submit(e, answer) for e, answer in answers.items()}
    return Entry(bundle.student, bundle.chapter, submission), futures


def _in_turn(submitted: Iterable[Pending]) -> Iterator[Pending]:
    window: deque[Pending] = deque()
    for pending in submitted:
        window.append(pending)
        while len(window) > READ_AHEAD or (window and all(f.done() for f in window[0][1].values())):
            yield window.popleft()
    yield from window
