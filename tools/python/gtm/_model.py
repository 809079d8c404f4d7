"""Models, and the calls that take one."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from gtm import _core
from gtm._display import Page, Text, picture, preformatted
from gtm._folder import Simulation
from gtm._follow import follow
from gtm._place import Place
from gtm._request import add_options, make_request
from gtm._run import Run
from gtm._sources import FilePath, Sources

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

    from gtm import _options


class Model:
    """A checked model, from its text, its path or a shipped name. Jupyter shows its diagram."""

    def __init__(self, source: ModelSource) -> None:
        self._source: FilePath = source._source if isinstance(source, Model) else source
        _core.outline(naming(self))

    @property
    def name(self) -> str:
        return _core.outline(naming(self)).name

    @property
    def doc(self) -> str:
        return _core.outline(naming(self)).doc

    @property
    def text(self) -> Text:
        return Text(_core.outline(naming(self)).text)

    @property
    def tables(self) -> dict[str, list[str]]:
        """The names of each table's columns."""
        return _core.outline(naming(self)).tables

    @property
    def diagram(self) -> Text:
        """The plate diagram, as SVG."""
        return Text(_core.diagram(naming(self)))

    def __repr__(self) -> str:
        return str(self.text)

    def _repr_html_(self) -> str:
        return picture(self.diagram, f"The plate diagram of {self.name}") + preformatted(self.text)


ModelSource: TypeAlias = FilePath | Model


@dataclass(frozen=True, repr=False)
class Verification:
    """What `verify` found. It is true if no check failed."""

    report: str
    failures: int

    def __bool__(self) -> bool:
        return self.failures == 0

    def __repr__(self) -> str:
        return self.report


def naming(model: ModelSource) -> _core.Request:
    source = model._source if isinstance(model, Model) else model
    request = _core.Request()
    if isinstance(source, str) and ("\n" in source or " ~ " in source):
        request.set_model(b"model", source)
    else:
        request.set_model(os.fsencode(source), None)
    return request


def request_for(
    model: ModelSource, data: Sources | None, options: Mapping[str, object]
) -> _core.Request:
    def outline() -> _core.Outline:
        return _core.outline(add_options(naming(model), {"set": options.get("set")}))

    return make_request({**options, "data": data}, outline, naming(model))


def models() -> pd.DataFrame:
    """The shipped models, and the tables that each needs."""
    from gtm._to_frame import from_rows

    rows: list[dict[str, object]] = [
        {"name": name, "summary": summary, "tables": ", ".join(tables)}
        for name, summary, tables in _core.catalogue()
    ]
    return from_rows(rows, "name")


def fit(model: ModelSource, data: Sources | None = None, **options: Unpack[_options.Fit]) -> Run:
    """Samples the posterior of a model: its text, its path or a shipped name.

    `data` gives each table a DataFrame, a path, lists of tokens or a SciPy sparse matrix. Without
    `out`, the run is in a temporary folder that goes when the Run does; `Run.save` keeps a copy.
    Ctrl-C saves a checkpoint and raises Interrupted.
    """
    place = Place(options.pop("out", None))
    with place.being_written():
        request = request_for(model, data, {**options, "out": place.path})
        follow(lambda watch: _core.fit(request, watch), options, place.path)
    return Run(place)


def check(
    model: ModelSource, data: Sources | None = None, **options: Unpack[_options.Inputs]
) -> Text:
    """Checks a model, and its data if given, and says what it needs and infers."""
    request = request_for(model, data, options)
    return Text(follow(lambda _: _core.check(request), {}))


def explain(
    model: ModelSource, data: Sources | None = None, **options: Unpack[_options.Explain]
) -> Text:
    """Derives a model's sampler; with data, it works an example.

    Without `format`, the result is text that Jupyter shows as typeset mathematics.
    """

    def written_as(format: str) -> str:
        request = request_for(model, data, {**options, "format": format})
        return follow(lambda _: _core.explain(request), {})

    format = options.get("format")
    if format is None:
        return Page(written_as("text"), written_as("html"))
    return Page(written_as(format)) if format == "html" else Text(written_as(format))


def verify(
    model: ModelSource, data: Sources | None = None, **options: Unpack[_options.Verify]
) -> Verification:
    """Tests a model's families and sampler, or a `conditional` derived by hand."""
    request = request_for(model, data, options)
    return Verification(*follow(lambda _: _core.verify(request), {}))


def simulate(
    model: ModelSource, data: Sources | None = None, **options: Unpack[_options.Simulate]
) -> Simulation:
    """Draws data and their true latent values. `data` gives the columns that are not observed."""
    place = Place(options.pop("out", None))
    with place.being_written():
        _core.simulate(request_for(model, data, {**options, "out": place.path}))
    return Simulation(place)
