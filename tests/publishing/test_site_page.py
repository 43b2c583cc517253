import shutil

import nbformat
import pytest

from course_utils.publishing import site_page
from course_utils.publishing.addresses import WHEEL_NAME, Addresses
from course_utils.publishing.learner import learner_notebook
from course_utils.publishing.pages import Page, get_page, has_tag, is_claim
from course_utils.publishing.site_page import site_notebook
from course_utils.publishing.sync import sync, synced_files

PAGE = get_page("01_ann")
PUBLISHED = Addresses("https://example.org/course/", "teacher/course")


def code(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def shown(notebook):
    return "\n".join(cell.source for cell in notebook.cells if not has_tag(cell, "remove-cell"))


def test_only_the_open_edition_shows_solutions_and_both_run_the_same_code():
    open_edition, class_edition = (site_notebook(PAGE, Addresses(), flag) for flag in (True, False))
    assert "np.argsort(distances)[:k]" in shown(open_edition)
    assert "np.argsort(distances)[:k]" not in shown(class_edition)
    assert code(open_edition) == code(class_edition)


def test_an_exercise_is_shown_as_its_signature_and_prose():
    page = shown(site_notebook(PAGE, Addresses(), False))
    assert "```python\ndef find_top_k_nn(vectors, query, k=5):\n```" in page
    assert "\n- `query`: " in page and "NotImplementedError" not in page


def test_links_follow_the_addresses_and_none_is_invented():
    unpublished = site_notebook(PAGE, Addresses(), True).cells[0].source
    assert "http" not in unpublished and WHEEL_NAME in unpublished
    target = "github/teacher/course/blob/gh-pages/notebooks/01_ann.ipynb"
    assert target in site_notebook(PAGE, PUBLISHED, True).cells[0].source
    set_up = code(learner_notebook(PAGE, PUBLISHED))[0]
    assert f'"https://example.org/course/notebooks/{WHEEL_NAME}"' in set_up


def test_a_change_to_the_package_changes_the_key_of_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(site_page, "PACKAGE", tmp_path)
    monkeypatch.setattr(site_page, "package_digest", site_page.package_digest.__wrapped__)
    keys = []
    for text in ("a = 1", "a = 1", "a = 2"):
        (tmp_path / "module.py").write_text(text)
        keys.append(code(site_notebook(PAGE, Addresses(), True)))
    assert keys[0] == keys[1] != keys[2]


def edited(tmp_path, old, new):
    script = shutil.copy(PAGE.script, tmp_path / PAGE.script.name)
    text = script.read_text("utf-8")
    assert old in text
    script.write_text(text.replace(old, new), "utf-8")
    return Page(script)


def test_sync_restores_a_stub_that_has_drifted(tmp_path):
    page = edited(tmp_path, "def find_top_k_nn(vectors, query, k=5)", "def find_top_k_nn(x)")
    sync(page)
    assert page.script.read_bytes() == PAGE.script.read_bytes()
    assert (
        page.script.with_suffix(".ipynb").read_bytes()
        == PAGE.script.with_suffix(".ipynb").read_bytes()
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("check(recall_at_k)", "pass", "must follow its stub"),
        ("**C** is right", "**E** is right", "this quiz"),
    ],
)
def test_sync_refuses_a_malformed_page(tmp_path, old, new, cause):
    with pytest.raises(ValueError, match=cause):
        synced_files(edited(tmp_path, old, new))


def test_the_site_runs_the_claims_unseen_and_no_notebook_does():
    claims = {cell.source for cell in PAGE.read().cells if is_claim(cell)}
    on_site = site_notebook(PAGE, Addresses(), True)
    assert claims and claims <= set(code(on_site))
    assert not any(claim in shown(on_site) for claim in claims)
    assert not claims & set(code(nbformat.read(PAGE.script.with_suffix(".ipynb"), 4)))
