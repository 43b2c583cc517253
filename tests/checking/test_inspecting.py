import dataclasses

import pytest

from course_utils.checking.inspecting import is_open, off_limits_used
from course_utils.exercises import get_exercise

EXERCISE = dataclasses.replace(
    get_exercise("find_top_k_nn"),
    off_limits=("faiss", "scipy.spatial.KDTree", "numpy.linalg.lstsq", ".factorize"),
)


def answer(source):
    namespace = {"__name__": "learner"}
    exec(source, namespace)
    return namespace["f"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("raise NotImplementedError", True),
        ('raise NotImplementedError("later")', True),
        ("pass", True),
        ("...", True),
        ("return 0", False),
        ("return x", False),
        ("return []", False),
        ("y = x\n    raise NotImplementedError", False),
    ],
)
def test_a_stub_is_told_from_an_attempt(body, expected):
    assert is_open(answer(f'def f(x):\n    """Task."""\n    {body}')) is expected


@pytest.mark.parametrize(
    "source",
    [
        "import faiss as lib\ndef f(x): return lib.knn(x)",
        "def f(x):\n    import faiss\n    return faiss.knn(x)",
        "from faiss import IndexFlatL2 as Flat\ndef f(x): return Flat(3)",
        "from scipy.spatial import KDTree\ndef f(x): return [KDTree(v) for v in x]",
        "def f(x):\n    from scipy.spatial import distance, KDTree as T\n    return x, T(x)",
        "def f(x):\n    import scipy.spatial as s\n    return (lambda: s.KDTree(x))()",
        "import scipy.spatial\ndef g(x): return scipy.spatial.KDTree(x)\ndef f(x): return g(x)",
        "import numpy as np\nsolve = np.linalg.lstsq\ndef f(x): return solve(x)",
        "import numpy as np\nclass C:\n    def m(self): np.linalg.lstsq()\ndef f(x): C().m()",
        "import functools, faiss\n@functools.cache\ndef f(x): return faiss.knn(x)",
        "import functools, faiss\nf = functools.partial(faiss.knn, k=1)",
        "from faiss import knn as f",
        "def f(x): return x.factorize()",
        "def f(x):\n    from course_utils.solutions.ann import find_top_k_nn as g\n    return g(x)",
    ],
)
def test_the_ready_made_version_is_found_under_any_name(source):
    assert off_limits_used(EXERCISE, answer(source))


@pytest.mark.parametrize(
    "source",
    [
        "import faiss\ndef f(x):\n    'No faiss here.'\n    return x",
        "import faiss\ndef f(faiss): return [faiss.real for _ in 'a']",
        "import faiss\nindex = faiss.IndexFlatL2(2)\ndef f(x):\n    index = x\n    return index",
        "from scipy.spatial import distance, KDTree\ndef f(x): return distance.cdist(x, x)",
        "import numpy as np\ndef f(x): return np.linalg.norm(x) + f(x)",
        "def factorize(x): return x\ndef f(x): return factorize(x)",
        "import pandas as pd\ntable = pd.DataFrame({'func': [1, 2]})\ndef f(x): return table",
    ],
)
def test_honest_answers_are_left_alone(source):
    assert off_limits_used(EXERCISE, answer(source)) is None


@pytest.mark.parametrize(
    "source",
    [
        "from course_utils.core.ids import number\ndef f(x): return number(x, '')",
        "from course_utils.core import top_n\ndef f(x): return top_n.best_entries(x, 5)",
        "def f(x):\n    import course_utils.core.top_n as t\n    return t.best_entries(x, 5)",
        "from course_utils.sequences.sessions import best_entries as g\ndef f(x): return g(x, 5)",
        "import course_utils.sequences\n"
        "def f(x):\n    from course_utils.sequences.sessions import number\n    return number(x)",
    ],
)
def test_a_ban_on_part_of_the_toolkit_covers_its_core(source):
    for name in ("find_top_k_nn", "index_ids"):
        assert off_limits_used(get_exercise(name), answer(source)) == "course_utils.core"
    assert off_limits_used(EXERCISE, answer(source)) is None
