"""Build a site from a copy of the sources: the class edition, or one page for its author."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import yaml

from course_utils.exercises import get_chapter
from course_utils.publishing.addresses import KIT_FOLDER, Addresses
from course_utils.publishing.contents import WITHHELD, copy_course
from course_utils.publishing.pages import PACKAGE, ROOT, Page, pages
from course_utils.publishing.sync import sync
from course_utils.writing import Rewrite, Update

SITE = "_build/html"


def release(out: Path, chapter_names: Sequence[str], addresses: Addresses) -> None:
    """Write the class edition to `out`: a site, with the notebooks and the wheel in it."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        # Whatever is there might be an open edition, or somebody's work.
        raise ValueError(f"{out} is not empty. Delete it, or choose a new folder.")
    wanted = {get_chapter(name).name for name in chapter_names}
    chosen = [page for page in pages() if not wanted or page.chapter_name in wanted]
    with tempfile.TemporaryDirectory() as scratch:
        sources = Path(scratch, "sources")
        _copy_sources(sources, chosen)
        for name in WITHHELD:
            shutil.rmtree(sources / PACKAGE.name / name)
        if not _build(sources, addresses):
            raise ValueError("The site did not build: see the messages above.")
        # Only the finished site leaves the scratch folder: the build's other files hold solutions.
        with Update(out) as update:
            update.stage_folder(sources / SITE)
            update.commit()
    print(f"The class edition is in {out}; its notebooks and wheel, in {out / KIT_FOLDER}.")


def preview(page: Page, out: Path) -> Path:
    """Build a site of one page in `out`, and return that page's file."""
    if page not in pages():
        raise ValueError(f"Add book/{page.name}.ipynb to _toc.yml first.")
    with tempfile.TemporaryDirectory() as scratch:
        sources = Path(scratch, "sources")
        _copy_sources(sources, [page])
        toc = {"format": "jb-book", "root": f"book/{page.name}.ipynb"}
        (sources / "_toc.yml").write_text(
            yaml.safe_dump({**toc, "chapters": [{"file": "docs/setup"}]})
        )
        (sources / "docs" / "setup.md").write_text("# Set-up\n")
        is_clean = _build(sources, Addresses())
        with Rewrite(out) as rewrite:
            rewrite.read_ledger().stage_folder(sources / SITE)
            rewrite.commit()
    if not is_clean:
        raise ValueError(f"The page is in {out}, but the warnings above would fail `make book`.")
    return out / "book" / f"{page.name}.html"


def _copy_sources(target: Path, chosen: Sequence[Page]) -> None:
    copy_course(target)
    names = {page.name for page in chosen}
    for page in pages(target):
        if page.name in names:
            sync(page)
        else:
            page.script.unlink()

    toc = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    for part in toc["parts"]:
        part["chapters"] = [
            entry
            for entry in part["chapters"]
            if not entry["file"].endswith(".ipynb") or Path(entry["file"]).stem in names
        ]
    toc["parts"] = [part for part in toc["parts"] if part["chapters"]]
    (target / "_toc.yml").write_text(yaml.safe_dump(toc), encoding="utf-8")


def _build(sources: Path, addresses: Addresses) -> bool:
    cache = ROOT / "_build" / ".jupyter_cache"
    if cache.exists():
        shutil.copytree(cache, sources / "_build" / cache.name)
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    command += ["build", str(sources), "--warningiserror", "--keep-going", "--quiet"]
    return subprocess.run(command, env=os.environ | addresses.as_environment()).returncode == 0
