"""The libraries that an answer may count on, and how this machine's differ from Colab's."""

import functools
import re
import sys
from importlib import metadata

from course_utils.checking import Exercise
from course_utils.publishing.pages import PACKAGE

COLAB_VERSIONS = PACKAGE / "colab-versions.txt"
#: The libraries that answers compute with: what each is called in an import, and on PyPI.
_NUMERICAL = {
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "numba": "numba",
    "lightgbm": "lightgbm",
}
#: What every installation of the course can import.
INSTALLED = {
    *_NUMERICAL,
    *("course_utils", "faiss", "gensim", "h5py", "igraph", "implicit", "ortools", "pyarrow"),
    *("IPython", "ipywidgets", "matplotlib", "mpl_toolkits", "PIL", "pylab", "seaborn", "tqdm"),
    *("dateutil", "google", "joblib", "psutil", "threadpoolctl", "typing_extensions"),
}


def is_assured(package: str, exercise: Exercise) -> bool:
    """Whether any grader that can check `exercise` has this package."""
    return package in {*INSTALLED, *exercise.extras} or package in sys.stdlib_module_names


@functools.cache
def unlike_colab() -> dict[str, str]:
    """By import name, the libraries whose minor version is not Colab's, each described."""
    colab = dict(re.findall(r"(?m)^(\S+)==(\S+)", COLAB_VERSIONS.read_text(encoding="utf-8")))
    found = {}
    for package, name in _NUMERICAL.items():
        try:
            version = metadata.version(name)
        except metadata.PackageNotFoundError:
            continue  # A learner's Colab installs only what the chapter needs.
        if version.split(".")[:2] != colab[name].split(".")[:2]:
            found[package] = f"{name} {version} (Colab has {colab[name]})"
    return found


def version_warnings() -> list[str]:
    if not unlike_colab():
        return []
    return [
        f"This grader runs {', '.join(unlike_colab().values())}, so an answer that is right in "
        "Colab may fail here. For Colab's versions, run: "
        f'pip install -r "{COLAB_VERSIONS}" ortools'
    ]
