"""The learner's kit: the notebooks, and the course's wheel to put beside them."""

import tempfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from course_utils.publishing.addresses import Addresses
from course_utils.publishing.contents import copy_course
from course_utils.publishing.learner import notebook_text
from course_utils.publishing.pages import pages


def write_kit(root: Path, folder: Path, addresses: Addresses) -> None:
    """Write the notebooks and the wheel of the sources in `root` to `folder`.

    Wheels of earlier versions stay, because notebooks that were handed out install them.
    """
    folder.mkdir(parents=True, exist_ok=True)
    for page in pages(root):
        (folder / f"{page.name}.ipynb").write_bytes(notebook_text(page, addresses).encode())
    with tempfile.TemporaryDirectory() as sources:
        copy_course(Path(sources), root)
        list(WheelBuilder(sources).build(directory=str(folder), versions=["standard"]))
