"""The autograder for Gradescope: the zip that an instructor uploads, and what runs inside it."""

import hashlib
import json
import os
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from course_utils.colab import requirement_name
from course_utils.exercises import get_chapter
from course_utils.grading.classroom import grade, random_seed
from course_utils.grading.libraries import COLAB_VERSIONS
from course_utils.grading.reporting.names import RESULTS_FILE, SEED_FILE
from course_utils.grading.running import confinement
from course_utils.grading.scoring import CriterionMark
from course_utils.grading.settings import SETTINGS_FILE, TEMPLATE, Settings, read_settings
from course_utils.publishing.contents import package_files
from course_utils.publishing.pages import PACKAGE, ROOT, pages
from course_utils.writing import whole_file

SET_UP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}"
apt-get update
apt-get install -y libgomp1 libseccomp2 python3-venv
# The image's own Python may be too old; uv fetches the version that Colab runs.
python3 -m venv uv
uv/bin/pip install uv
UV_PYTHON_INSTALL_DIR="$PWD/python" uv/bin/uv venv --python 3.13 venv
uv/bin/uv pip install -p venv --compile-bytecode --torch-backend cpu -r source/requirements.txt
"""
RUN = """\
#!/usr/bin/env bash
set -euo pipefail
cd "${{AUTOGRADER:-/autograder}}"
PYTHONPATH="$PWD/source" exec venv/bin/python -m {module} {chapter}
"""
UNPRIVILEGED = "nobody"
#: Gradescope gives no points at all after ten minutes. The rest is for starting and reporting.
ANSWERS_SECONDS = 480
MEMORY_TIERS_GB = (0.75, 1.5, 3, 6)
#: For the grader and the loaded libraries, beside an answer's own limit.
OWN_MEMORY_GB = 1


def write_autograder(out: Path, chapter: str, seed: int | None, settings: Path | None) -> None:
    """Write a zip with the whole package, the seed and the settings."""
    extras = {name for exercise in get_chapter(chapter).exercises for name in exercise.extras}
    if settings:
        read_settings(settings)
    if out.exists():
        earlier = _seed_in(out)
        seed = earlier if seed is None else seed
    files = {
        "setup.sh": SET_UP,
        "run_autograder": RUN.format(module=__name__, chapter=chapter),
        "requirements.txt": "\n".join(
            [f"-c {PACKAGE.name}/{COLAB_VERSIONS.name}", *_requirements(extras), ""]
        ),
        SEED_FILE: f"{random_seed() if seed is None else seed}\n",
        SETTINGS_FILE: settings.read_bytes() if settings else TEMPLATE,
    }
    with whole_file(out) as staged, zipfile.ZipFile(staged, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100700 << 16
            archive.writestr(member, content)
        for path in package_files():
            archive.write(PACKAGE / path, PACKAGE.name / path)
        for path in [ROOT / "_toc.yml", *(page.script for page in pages())]:
            archive.write(path, "course_utils_book" / path.relative_to(ROOT))
        archive.comment = _seal(archive)


def _requirements(extras: set[str]) -> Iterator[str]:
    """The package's own requirements, and those of its extras that are named."""
    for line in metadata.requires("course-utils") or ():
        if "extra ==" not in line:
            yield line
        elif requirement_name(line) in extras:
            yield line.partition(";")[0]


def memory_tier(chapter: str, settings: Path | None) -> float:
    """The smallest of Gradescope's sizes in which an answer meets its own limit first."""
    limits = (read_settings(settings) if settings else Settings()).limits
    most = max(limits.allowance(e).memory_mb for e in get_chapter(chapter).exercises) / 1024
    return next((gb for gb in MEMORY_TIERS_GB if gb >= most + OWN_MEMORY_GB), MEMORY_TIERS_GB[-1])


def _seal(archive: zipfile.ZipFile) -> bytes:
    members = [(member.filename, member.CRC) for member in archive.infolist()]
    return hashlib.sha256(ascii(members).encode()).hexdigest().encode()


def _seed_in(path: Path) -> int:
    """The seed of an autograder that is about to be replaced, which nobody must have edited."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if archive.comment == _seal(archive):
                return int(archive.read(SEED_FILE))
    raise ValueError(
        f"{path} is not an autograder as this command wrote it, and would be overwritten. Move "
        "it, or choose another --out."
    )


def run_autograder(root: Path, chapter: str) -> None:
    """Grade `root`/submission, and write `root`/results/results.json."""
    source, results = root / "source", root / "results"
    deadline = time.monotonic() + ANSWERS_SECONDS
    results.mkdir(exist_ok=True)
    user = None
    if confinement.obstacle() and os.geteuid() == 0:
        # File permissions are all that is left to keep the answers from the secrets and the score.
        user = UNPRIVILEGED
        for path in (
            source / SEED_FILE,
            source / SETTINGS_FILE,
            results,
            *confinement.course_secrets(),
        ):
            path.chmod(0o700)
    with tempfile.TemporaryDirectory(dir=results) as work:
        grade(
            [root / "submission"],
            Path(work),
            chapter=chapter,
            seed=int((source / SEED_FILE).read_text(encoding="utf-8")),
            settings_file=source / SETTINGS_FILE,
            trust_code=True,
            jobs=1,  # A container sees its host's cores and memory, and has far less.
            user=user,
            one_student="student",
            deadline=deadline,
        )
        [entry] = json.loads(Path(work, RESULTS_FILE).read_bytes())["submissions"]
    (results / "results.json").write_text(json.dumps(_as_gradescope(entry)), encoding="utf-8")


def _as_gradescope(entry: dict[str, Any]) -> dict[str, Any]:
    if entry["status"] == "unreadable":
        # Gradescope has no blank, but it shows this at once, and the student can try again.
        output = f"Not graded. {entry['message']} Please hand in the notebook itself."
        return {"score": 0, "output": output, "output_format": "text"}
    marks = entry["exercises"]
    return {
        "score": entry["score"],
        "output": "\n".join(filter(None, [entry["message"], *entry["flags"]])),
        "output_format": "text",
        "tests": [
            {
                "name": f"{name} (optional)" if mark["optional"] else name,
                "score": 0 if mark["optional"] else mark["score"],
                "max_score": 0 if mark["optional"] else mark["max_score"],
                "status": "passed" if mark["status"] == "passed" else "failed",
                "output": _with_criteria(mark),
                "output_format": "text",
                "visibility": "visible",
            }
            for name, mark in marks.items()
        ],
        "leaderboard": [
            {"name": mark["metric"], "value": round(mark["value"], 4)}
            for mark in marks.values()
            if "metric" in mark
        ],
    }


def _with_criteria(mark: dict[str, Any]) -> str:
    criteria = [CriterionMark(**one) for one in mark.get("criteria", ())]
    lines = [f"{c.verdict} ({c.weight:.0%}): {c.text} {c.evidence}".strip() for c in criteria]
    return "\n".join([*lines, "", mark["message"]]).strip()


if __name__ == "__main__":
    run_autograder(Path.cwd(), sys.argv[1])
