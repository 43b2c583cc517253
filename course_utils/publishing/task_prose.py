"""An exercise's docstring as Markdown, so that the site can show the task as prose."""

import re
import textwrap
from collections.abc import Iterator
from itertools import groupby

_NAME = r"""(?:\w+|`[^`]+`|"[^"]+")"""
_DEFINITION = re.compile(rf"({_NAME}(?:, {_NAME})*): +(.*)")
_LIST_ITEM = re.compile(r"([-*]|\d+\.) +(.*)")
_TWO_COLUMNS = re.compile(r"(\S+(?: \S+)*) {3,}(\S+(?: \S+)*)")
_CODE = re.compile(r"(`[^`]+`)")
_MARKUP = re.compile(r"[\\*_<>\[\]$&|#]")


def task_markdown(docstring: str, parameters: list[str]) -> str:
    """Paragraphs flow, `name: meaning` lines become a list, and an indented formula is code."""
    blocks = re.split(r"\n\s*\n", docstring)
    return "\n\n".join(part for block in blocks for part in _parts(block.splitlines(), parameters))


def _parts(lines: list[str], parameters: list[str]) -> Iterator[str]:
    """Lines that have no blank line among them: a list, or prose and what is set off from it."""
    for position, line in enumerate(lines):
        follows_colon = position == 0 or lines[position - 1].endswith(":")
        if _defines(line, parameters) or (follows_colon and _LIST_ITEM.fullmatch(line)):
            yield from _parts(lines[:position], parameters)
            yield from _list(lines[position:], parameters)
            return
    for is_indented, group in groupby(lines, key=_is_indented):
        text = "\n".join(group)
        yield _set_off(textwrap.dedent(text).splitlines()) if is_indented else _paragraph(text)


def _defines(line: str, parameters: list[str]) -> bool:
    """A sentence may have a colon after its first word too, so the word must be a parameter."""
    match = _DEFINITION.fullmatch(line)
    return match is not None and set(_names(match[1])) <= set(parameters)


def _list(lines: list[str], parameters: list[str]) -> Iterator[str]:
    items: list[str] = []
    for position, line in enumerate(lines):
        if _is_indented(line):
            items[-1] += f" {line.strip()}"
        elif _DEFINITION.fullmatch(line) or _LIST_ITEM.fullmatch(line):
            items.append(line)
        else:
            yield "\n".join(map(_item, items))
            yield from _parts(lines[position:], parameters)
            return
    yield "\n".join(map(_item, items))


def _set_off(lines: list[str]) -> str:
    entries = [line for line in lines if not _is_indented(line)]
    is_list = all(_DEFINITION.fullmatch(line) or _LIST_ITEM.fullmatch(line) for line in entries)
    if is_list and not _is_indented(lines[0]):
        return next(_list(lines, []))
    rows = [row for line in lines if (row := _TWO_COLUMNS.fullmatch(line))]
    if len(rows) == len(lines) > 1:
        return "\n".join(f"- {_escaped(row[1])}: {_escaped(row[2])}" for row in rows)
    return "\n".join(["```text", *lines, "```"])


def _item(text: str) -> str:
    if match := _LIST_ITEM.fullmatch(text):
        return f"{match[1]} {_escaped(match[2])}"
    names, meaning = _DEFINITION.findall(text)[0]
    return f"- {', '.join(f'`{name}`' for name in _names(names))}: {_escaped(meaning)}"


def _paragraph(text: str) -> str:
    return _escaped(text).replace("Off limits:", "**Off limits:**")


def _escaped(text: str) -> str:
    """On one line. Outside backticks, `a*b` and `x[i](j)` are not markup."""
    pieces = _CODE.split(" ".join(text.split()))
    pieces[::2] = [_MARKUP.sub(r"\\\g<0>", piece) for piece in pieces[::2]]
    return "".join(pieces)


def _names(text: str) -> list[str]:
    return [name.strip("`") for name in re.findall(_NAME, text)]


def _is_indented(line: str) -> bool:
    return line.startswith(" ")
