"""What the site's search is given: passages of prose, each with an anchor, and no answers."""

import json

import pytest

from course_utils.publishing.plain_maths import plain_maths
from course_utils.publishing.search import PASSAGES_FILE
from tests.publishing.small_site import SmallSite

CHAPTER = r"""# Title

The **variance** is $\sigma^2$, or $\frac{a}{b}$.

$$\sum_i x_i$$

## Task

::::{div} exercise
Your turn

:::{div} task
Return the mean.
:::

:::{dropdown} Solution
The secret.
:::
::::

:::{div} quiz
The secret is B.
:::

| name | size |
|---|---|
| Flat | 64 |

```python
plot(x)
label(r"$\sigma$")
```

Return the mean.
"""
GLOSSARY = "# Glossary\n\n```{glossary}\nBias\n  An offset.\n\nLoss\n  An error.\n```"


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        ("k", "k"),
        (r"\sigma_1^2", "σ₁²"),
        (r"p_u \cdot q_i", "pᵤ ⋅ qᵢ"),
        (r"r_{ui}", "rᵤᵢ"),
        (r"\log_2 \text{rank}", "log₂ rank"),
        (r"10{,}000", "10,000"),
        (r"\frac{1}{2}", "…"),
        ("x_Q", "…"),
    ],
)
def test_maths_is_quoted_as_plain_text_or_not_at_all(latex, text):
    assert plain_maths(latex) == text


def searched(site):
    """Each topic's texts, by its heading, once every anchor is seen to be on its page."""
    script = (site.out / "_static" / PASSAGES_FILE).read_text("utf-8")
    texts = {}
    for page in json.loads(script[script.index("[") : script.rindex(";")]):
        soup = site.page(page["url"].removesuffix(".html"))
        for topic in page["topics"]:
            for place in (topic, *topic["passages"]):
                assert len(soup.find_all(id=place["anchor"])) == 1
            texts[topic["heading"]] = [passage["text"] for passage in topic["passages"]]
    return texts


@pytest.mark.slow
def test_the_passages_are_the_prose_and_follow_each_edit(tmp_path):
    site = SmallSite(tmp_path, "search")
    site.build({"book/a": CHAPTER, "book/b": "# B\n\nOld.", "docs/glossary": GLOSSARY})
    expected = {
        "Home": [],
        "Title": ["The variance is σ², or …."],
        "Task": ["Return the mean.", "Flat · 64", "plot(x)", "Return the mean."],
        "Glossary": [],
        "Bias": ["An offset."],
        "Loss": ["An error."],
    }
    assert searched(site) == expected | {"B": ["Old."]}
    assert "secret" not in (site.out / "searchindex.js").read_text("utf-8")

    site.build({"book/b": "# B\n\nNew."})
    assert searched(site) == expected | {"B": ["New."]}
    site.build({"book/b": None})
    assert searched(site) == expected
