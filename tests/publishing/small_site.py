"""A site of a few Markdown pages, which Sphinx builds in a second or two."""

import io

import yaml
from bs4 import BeautifulSoup
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace


class SmallSite:
    def __init__(self, folder, extension):
        self.folder, self.out = folder, folder / "_build"
        config = {
            "extensions": ["myst_parser", "sphinx_design", f"course_utils.publishing.{extension}"],
            "myst_enable_extensions": ["colon_fence", "dollarmath"],
            "html_theme": "basic",
        }
        (folder / "conf.py").write_text("\n".join(f"{k} = {v!r}" for k, v in config.items()))

    def build(self, texts):
        """Write the pages that changed (None deletes one), and build on the last build."""
        for name, text in texts.items():
            path = self.folder / f"{name}.md"
            path.parent.mkdir(exist_ok=True)
            path.unlink() if text is None else path.write_text(text, "utf-8")
        names = sorted(f"{path.parent.name}/{path.stem}" for path in self.folder.glob("*/*.md"))
        toc = {"root": "index", "chapters": [{"file": name} for name in names]}
        (self.folder / "_toc.yml").write_text(yaml.safe_dump(toc))
        (self.folder / "index.md").write_text("\n".join(["# Home", "```{toctree}", *names, "```"]))
        warnings = io.StringIO()
        with docutils_namespace():
            folders = (self.folder, self.folder, self.out, self.out / ".doctrees")
            Sphinx(*folders, "html", status=None, warning=warnings).build()
        assert not warnings.getvalue()

    def page(self, name):
        return BeautifulSoup((self.out / f"{name}.html").read_bytes(), "html.parser")
