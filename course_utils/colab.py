"""What a notebook's first cell calls, to install a chapter's packages without a restart."""

import importlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from course_utils import __version__

EVERY_CHAPTER = (
    "matplotlib",
    "nbformat",
    "numba",
    "pandas",
    "pyyaml",
    "scikit-learn",
    "seaborn",
    "tqdm",
)
# OR-Tools needs a newer absl-py than Colab's, which is safe to replace until it is imported.
REPLACEABLE = {"absl-py": "absl"}


def set_up(version: str, packages: Sequence[str]) -> None:
    """Install whichever of the common packages and `packages` are missing, and change no other."""
    if version != __version__:
        print(f"This notebook is from version {version} of the course; {__version__} is installed.")
    installed = {
        _normalised(distribution.name): distribution.version
        for distribution in reversed(list(metadata.distributions()))
        if distribution.name
    }
    missing = {*EVERY_CHAPTER, *packages} - set(installed)
    if not missing:
        return
    requirements = metadata.requires("course-utils") or ()
    wanted = [line for line in requirements if requirement_name(line) in missing]
    free = {name for name, module in REPLACEABLE.items() if module not in sys.modules}
    pins = [f"{name}=={number}" for name, number in installed.items() if name not in free]
    print(f"Installing {', '.join(sorted(missing))} ...", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        constraints = Path(folder, "constraints.txt")
        constraints.write_text("\n".join(pins), encoding="utf-8")
        pip = [sys.executable, "-m", "pip", "install", "-q", "-c", str(constraints), *wanted]
        done = subprocess.run(pip, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"pip could not install {', '.join(wanted)}:\n{done.stderr}")
    importlib.invalidate_caches()
    print("Ready.")


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def requirement_name(requirement: str) -> str:
    """The package that a line such as `numpy>=2.1` asks for."""
    return _normalised(re.split(r"[^\w.-]", requirement)[0])
