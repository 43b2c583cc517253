"""Whether a new site may be published over the one that is there."""

import zipfile
from pathlib import Path

from course_utils.publishing.addresses import KIT_FOLDER
from course_utils.publishing.pages import PACKAGE


def editions_in(site: Path) -> set[str]:
    """Which of "open" and "class" a site holds, as its wheels tell."""
    found = set()
    for wheel in site.glob(f"**/{KIT_FOLDER}/{PACKAGE.name}-*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            is_open = f"{PACKAGE.name}/solutions/__init__.py" in archive.namelist()
        found.add("open" if is_open else "class")
    return found


def require_same_edition(site: Path, published: Path) -> None:
    """Refuse to mix the editions: the class's notebooks would then install the solutions."""
    if other := editions_in(published) - editions_in(site):
        raise ValueError(
            f"{published} holds the {other.pop()} edition, and {site} does not. "
            "Give each edition an address of its own."
        )
