"""What a job is asked, and the table and fits that follow from it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from xlreg import api, examples
from xlreg.api import Comparison, Fit, Fits, Spec
from xlreg.data import Area, Reading, Table, as_table, sheet_names

Progress = Callable[[int, int], None]
# Between the values of an option that takes several, where they are typed in one box.
SEPARATOR = ";"


@dataclass(frozen=True)
class Request:
    # {"path": ..., "pasted": ...}, {"example": ...}, {"cells": Areas}, or an Area's fields.
    source: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)  # a Spec's and a Reading's, together
    model: str = ""
    models: Sequence[str] = ()  # to compare
    picked: Mapping[str, Any] | None = None  # the model as ticks, in place of its text
    inputs: Mapping[str, Any] = field(default_factory=dict)  # the fields of the job's own panel
    progress: Progress | None = None

    @cached_property
    def spec(self) -> Spec:
        return api.split_options(_unboxed(self.options), self.model)[0]

    @cached_property
    def reading(self) -> Reading:
        """From its own options alone, so that the table is still read if a model's is wrong."""
        own = {name: value for name, value in self.options.items() if name in Reading.options()}
        return api.split_options(_unboxed(own))[1]

    @property
    def file_name(self) -> str | None:
        """Of the user's own file. Pasted cells are read from one that the user has never seen."""
        return self.path.name if self.path and not self.source.get("pasted") else None

    @property
    def path(self) -> Path | None:
        if "example" in self.source:
            return examples.DATA / str(self.source["example"])
        return Path(self.source["path"]) if "path" in self.source else None

    @property
    def sheets(self) -> list[str]:
        return _sheets(self.path, _version(self.path)) if self.path else []

    @cached_property
    def table(self) -> Table:
        if self.path:
            return _read(self.path, _version(self.path), self.reading)
        cells = self.source["cells"] if "cells" in self.source else Area(**self.source)
        return as_table(cells, reading=self.reading)

    @property
    def table_if_read(self) -> Table | None:
        return vars(self).get("table")

    @property
    def result(self) -> Fit | Fits:
        return _fit(self.spec, self.table)

    @property
    def fits(self) -> list[Fit]:
        return api.each_fit(self.result)

    @property
    def cases(self) -> Table:
        """Of the file that a panel was given."""
        file = self.inputs["cases"]
        return api.read_cases(Path(file["path"]), self.fits[0], self.reading, **file["options"])

    @property
    def comparison(self) -> Comparison:
        return api.compare_specs(self.spec, self.models, self.table)


def _unboxed(options: Mapping[str, Any]) -> dict[str, Any]:
    declared = {**Spec.options(), **Reading.options()}
    return {
        name: list(filter(None, map(str.strip, value.split(SEPARATOR))))
        if isinstance(value, str) and name in declared and declared[name].kind == "texts"
        else value
        for name, value in options.items()
    }


# Each change on the page runs several jobs on one file and one model, so the last of each is kept.
_fit = lru_cache(maxsize=1)(api.fit_spec)


@lru_cache(maxsize=1)
def _read(path: Path, version: object, reading: Reading) -> Table:
    return as_table(path, reading=reading)


@lru_cache(maxsize=1)
def _sheets(path: Path, version: object) -> list[str]:
    return list(sheet_names(path))


def _version(path: Path) -> object:
    """Changes whenever the file does. If it cannot be read, the reader will say why."""
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None
