"""Inline maths as plain text, for where MathJax does not run."""

import re

from docutils.utils.math import tex2unichar

_SYMBOLS = {
    **tex2unichar.mathalpha,
    **tex2unichar.mathbin,
    **tex2unichar.mathclose,
    **tex2unichar.mathop,
    **tex2unichar.mathopen,
    **tex2unichar.mathord,
    **tex2unichar.mathrel,
    **{name: name for name in ("cos", "exp", "ln", "log", "max", "min")},
    **{",": " ", ";": " ", "%": "%", "top": "T"},
}
_SMALL = {
    "_": dict(zip("0123456789+-aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)),
    "^": dict(zip("0123456789+-bdikmnT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵇᵈⁱᵏᵐⁿᵀ", strict=True)),
}


def plain_maths(latex: str) -> str:
    r"""Turn `\sigma_1^2` into "σ₁²". A formula that a line of text cannot show becomes "…"."""
    text = re.sub(r"\\(?:text|math[a-z]+|operatorname)\{([^{}]*)\}", r"{\1}", latex)
    text = re.sub(r"\\([A-Za-z]+|.)", lambda command: _SYMBOLS.get(command[1], command[0]), text)
    text = re.sub(r"([_^])(?:\{([^{}]*)\}|(.))", _make_small, text)
    return "…" if re.search(r"[\\_^]", text) else re.sub(r"[{}]", "", text)


def _make_small(script: re.Match[str]) -> str:
    """A subscript or superscript in Unicode's small letters, if it has them all."""
    small, letters = _SMALL[script[1]], script[2] or script[3] or ""
    return "".join(map(small.__getitem__, letters)) if set(letters) <= set(small) else script[0]
