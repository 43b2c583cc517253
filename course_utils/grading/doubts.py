"""Tell when an answer may have failed because the grader is not Colab."""

import re

from course_utils.checking import Raised
from course_utils.grading.libraries import unlike_colab
from course_utils.grading.reading.program import Answer
from course_utils.grading.running.trial import Trial

_REFUSALS = ("PermissionError", "OSError", "FileNotFoundError", "OperationalError", "URLError")
_REFUSAL_TEXT = re.compile(r"\[Errno \d+\]|Permission denied|not permitted")
#: `table[column][row] = x` and its like, which pandas 3 ignores without an error.
_CHAINED = re.compile(r"(?:\]|\.\w+)(?:\.\w+)?\[.*\] *[-+*/]?=(?!=)|inplace *= *True")


def surroundings_doubt(answer: Answer, trial: Trial, passes_visible: bool) -> str:
    """How the grader's surroundings may have failed this answer, in words that follow its name.

    Students read it. So it repeats nothing that the answer said while it had a hidden input.
    """
    raised = [result for result in trial.results if isinstance(result, Raised)]
    errors = [cause for _, cause in trial.failed_steps]
    errors += [f"{error.kind}: {error.message}" for error in raised]
    kinds, said = {error.partition(":")[0] for error in errors}, "\n".join(errors)
    code = "\n".join(step.text for steps in answer.readings for step in steps)

    if kinds & {"ModuleNotFoundError", "ImportError"}:
        named = re.findall(r"(?:No module named '|import of )(\w+)", said)
        library = next((name for name in named if name in code), "something")
        return f"imports {library}, which answers do not have here"
    lacks_something = kinds & {"NameError", "UnboundLocalError", *_REFUSALS}
    if (magic := answer.magic) and (magic.is_used or lacks_something):
        return f"may need `{magic.text}` in {magic.place}, which the grader does not run"
    if kinds.intersection(_REFUSALS) or _REFUSAL_TEXT.search(said):
        return "needs a file, the network or a system call that answers do not have here"
    if re.search("CUDA|NVIDIA", said):
        return "needs a GPU, which answers do not have here"
    if changed := _changed_libraries(kinds, code):
        return f"ran on {', '.join(changed)}"
    if answer.passed_in_notebook and not passes_visible:
        return "passed `check` in the saved notebook, and fails the same checks here"
    return ""


def _changed_libraries(kinds: set[str], code: str) -> list[str]:
    if kinds & {"AttributeError", "TypeError", "ValueError", "KeyError", "IndexError"}:
        return list(unlike_colab().values())
    return (
        [unlike_colab()["pandas"]] if "pandas" in unlike_colab() and _CHAINED.search(code) else []
    )
