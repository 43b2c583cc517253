"""A fitted model as a zip of plain data: JSON, NumPy arrays, Parquet tables and LightGBM's text.

`model.json` has the format's number, and describes the objects. A class is named there, and looked
up among the toolkit's own and the sources that the program has defined. Nothing is imported.
"""

import dataclasses
import io
import json
import os
import zipfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from course_utils.pipeline.history import History
from course_utils.pipeline.retrieval import Retrieval
from course_utils.pipeline.server import Server
from course_utils.pipeline.sources import NextItems, Source
from course_utils.pipeline.training import Ranking
from course_utils.ranking import Ranker
from course_utils.sequences import Recommender
from course_utils.writing import whole_file

FORMAT = 1
MANIFEST = "model.json"


class UnknownClassError(ValueError):
    """The file is sound, but names a class that the program has not defined."""


def save(path: str | os.PathLike[str], content: Any) -> None:
    """Write the file whole, or leave any earlier one as it is."""
    with whole_file(Path(path)) as staged, zipfile.ZipFile(staged, "w") as archive:
        manifest = {"format": FORMAT, "content": _Writer(archive).described(content)}
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest))


def load(path: str | os.PathLike[str]) -> Any:
    """What `save` was given."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] == FORMAT:
                return _Reader(archive).restored(manifest["content"])
    except UnknownClassError:
        raise
    except (zipfile.BadZipFile, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a whole file from TwoStage.save: {error}") from None
    raise ValueError(f"{path} has format {manifest['format']}: open it with a later course_utils")


class _Writer:
    def __init__(self, archive: zipfile.ZipFile):
        self._archive = archive
        self._numbers: dict[int, int] = {}

    def described(self, value: Any) -> Any:
        """The value for JSON: itself if plain, or else a kind and what is needed to restore it."""
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list | tuple):
            kind = "list" if isinstance(value, list) else "tuple"
            return [kind, [self.described(part) for part in value]]
        if isinstance(value, dict):
            return ["dict", self.described(list(value.items()))]
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return ["array", self._member(".npy", lambda file: np.save(file, value))]
        if issparse(value):
            matrix = csr_array(value)
            parts = matrix.data, matrix.indices, matrix.indptr, matrix.shape
            return ["sparse", self.described(parts)]
        if isinstance(value, pd.Timestamp):
            return ["time", self.described(pd.DatetimeIndex([value]))]
        if isinstance(value, pd.Index):
            if value.dtype == object:
                return ["ids", self.described((value.tolist(), value.name))]
            return ["index", self.described((value.to_frame(False, "ids"), value.name))]
        if isinstance(value, pd.DataFrame):
            plain = value.reset_index(drop=True)
            member = self._member(".parquet", lambda file: file.write(plain.to_parquet()))
            index = None if plain.index.identical(value.index) else self.described(value.index)
            return ["frame", member, index]
        if isinstance(value, Ranker):
            text = value.booster.model_to_string().encode()
            return ["ranker", self._member(".txt", lambda file: file.write(text))]
        return self._described_object(value)

    def _described_object(self, value: Any) -> list[Any]:
        kind = type(value)
        if id(value) in self._numbers:
            return ["same", self._numbers[id(value)]]
        if isinstance(value, Recommender) and dataclasses.is_dataclass(value):
            names = [field.name for field in dataclasses.fields(value)]
        elif isinstance(value, History | Retrieval | Ranking | Server | Source):
            names = [
                n for n in vars(value) if not isinstance(getattr(kind, n, None), cached_property)
            ]
        else:
            raise TypeError(
                f"a saved model cannot hold a {kind.__name__}, only numbers, text, arrays and "
                "frames: keep those in your source, or pickle the model"
            )
        number = self._numbers[id(value)] = len(self._numbers)
        state = {name: self.described(getattr(value, name)) for name in names}
        return ["object", number, _class_name(kind), state]

    def _member(self, suffix: str, write: Any) -> str:
        name = f"{len(self._archive.namelist())}{suffix}"
        with self._archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as file:
            write(file)
        return name


class _Reader:
    def __init__(self, archive: zipfile.ZipFile):
        self._archive = archive
        self._objects: dict[int, Any] = {}
        kinds = History, Retrieval, Ranking, Server, *_subclasses(Source), *_subclasses(Recommender)
        self._classes = {_class_name(kind): kind for kind in kinds}

    def restored(self, description: Any) -> Any:
        match description:
            case ["list", parts]:
                return [self.restored(part) for part in parts]
            case ["tuple", parts]:
                return tuple(self.restored(part) for part in parts)
            case ["dict", pairs]:
                return dict(self.restored(pairs))
            case ["array", member]:
                return np.load(io.BytesIO(self._archive.read(member)), allow_pickle=False)
            case ["sparse", parts]:
                *arrays, shape = self.restored(parts)
                matrix = csr_array(tuple(arrays), shape)
                matrix.check_format()
                return matrix
            case ["time", index]:
                return self.restored(index)[0]
            case ["ids", parts]:
                ids, name = self.restored(parts)
                return pd.Index(ids, dtype=object, name=name, tupleize_cols=False)
            case ["index", parts]:
                frame, name = self.restored(parts)
                return pd.Index(frame["ids"]).rename(name)
            case ["frame", member, index]:
                frame = pd.read_parquet(io.BytesIO(self._archive.read(member)))
                return frame if index is None else frame.set_axis(self.restored(index))
            case ["ranker", member]:
                return Ranker.from_text(self._archive.read(member).decode(), "its ranker")
            case ["same", number]:
                return self._objects[number]
            case ["object", number, name, state]:
                return self._restored_object(number, name, state)
            case [*_] | {}:
                raise ValueError("it describes something of an unknown kind")
        return description

    def _restored_object(self, number: int, name: str, state: dict[str, Any]) -> Any:
        if name not in self._classes:
            raise UnknownClassError(f"the model uses a {name}: define or import that class first")
        value: Any = object.__new__(self._classes[name])
        self._objects[number] = value
        vars(value).update({key: self.restored(part) for key, part in dict(state).items()})
        if isinstance(value, NextItems) and hasattr(value, "history"):
            value.fit_recommender()  # Only its settings were saved.
        return value


def _class_name(kind: type) -> str:
    """A name that survives a move to another module, or from a notebook to a file."""
    return (
        kind.__name__ if kind.__module__.startswith("course_utils.") else f"custom {kind.__name__}"
    )


def _subclasses(kind: type[Any]) -> Iterator[type]:
    for subclass in kind.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)
