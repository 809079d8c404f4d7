"""Runs, and the calls that take one."""

from __future__ import annotations

import os
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gtm import _core
from gtm._display import Page, Text, preformatted
from gtm._folder import Folder, Inferred, Prediction, Tables
from gtm._follow import follow
from gtm._place import Place
from gtm._request import make_request
from gtm._sources import ArrowStream, FilePath, Sources

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

    from gtm import _options


class Run(Inferred):
    """A run's folder, as `fit`, `resume` and `load` give it. The command reads the same folders."""

    @property
    def trace(self) -> pd.DataFrame:
        """The log joint, the sizes of open plates and the sampled params, by chain and sweep."""
        return Tables(self, "chains")["trace"]

    @property
    def coherence(self) -> Tables:
        """The NPMI of each topic, for each parameter that is a set of topics."""
        return Tables(self, "coherence")

    @property
    def marginals(self) -> Tables:
        """With `keep_draws`: how often each latent variable had each value."""
        return Tables(self, "marginals")

    @property
    def intervals(self) -> Tables:
        """With `keep_draws`: the central 95% of each parameter's posterior."""
        return Tables(self, "intervals")

    @property
    def co_membership(self) -> Tables:
        """With `keep_draws`: how often two items had the same value."""
        return Tables(self, "co_membership")

    @property
    def draws(self) -> Tables:
        """With `keep_draws`: each latent variable, with a column for each draw."""
        return Tables(self, "draws")

    def _request(self, options: Mapping[str, object]) -> _core.Request:
        return make_request(options, lambda: _core.outline_of_run(self.path))

    def save(self, path: FilePath, *, force: bool = False) -> Run:
        """Copies the run, with its data, and gives the copy. `force` replaces a run there."""
        place = Place(path)
        if rename_log := _core.copy_run(self.path, place.path, force):
            warnings.warn(rename_log.strip(), stacklevel=2)
        return Run(place)

    def resume(self, **options: Unpack[_options.Resume]) -> Run:
        """Finishes this run, or makes it `sweeps` longer, in its own folder. Gives the run."""
        request = self._request(options)
        follow(lambda watch: _core.resume(self.path, request, watch), options, self.path)
        return self

    def score(self, data: Sources | None = None, **options: Unpack[_options.Score]) -> pd.DataFrame:
        """The log-likelihood of held-out rows, with its errors and perplexity, for each table."""
        from gtm._to_frame import from_rows

        request = self._request({**options, "data": data})
        rows = follow(lambda watch: _core.score(self.path, request, watch), options)
        return from_rows(rows, "table")

    def predict(
        self, data: Sources | None = None, **options: Unpack[_options.Predict]
    ) -> Prediction:
        """Infers the latents and estimates of new documents, events or nodes."""
        place = Place(options.pop("out", None))
        with place.being_written():
            request = self._request({**options, "data": data, "out": place.path})
            skipped = follow(lambda watch: _core.predict(self.path, request, watch), options)
        return Prediction(place, skipped)

    def missing_links(self, **options: Unpack[_options.Links]) -> pd.DataFrame:
        """The likeliest pairs of nodes that are not linked, as `gtm predict` lists them."""
        from gtm._to_frame import to_frame

        request = self._request(options)
        return to_frame(
            follow(lambda watch: _core.missing_links(self.path, request, watch), options)
        )

    def compare(
        self,
        other: FilePath | Folder | pd.DataFrame | ArrowStream,
        **options: Unpack[_options.Compare],
    ) -> pd.DataFrame:
        """VI, NMI and AE against known labels, another run or a simulation."""
        from gtm._from_arrow import convert_foreign_source
        from gtm._labels import format_frame
        from gtm._to_frame import from_rows

        other = convert_foreign_source(other)
        if not isinstance(other, str | os.PathLike | Folder):
            with tempfile.TemporaryDirectory(prefix="gtm-") as folder:
                format_frame(other).to_csv(file := Path(folder, "labels.csv"))
                return self.compare(file, **options)
        path = other.path if isinstance(other, Folder) else Path(other)
        return from_rows(_core.compare(self.path, path, self._request(options)), "variables")

    def show(self, **options: Unpack[_options.Show]) -> Text:
        """Each parameter's top labels and each cluster's members."""
        return Text(_core.show(self.path, self._request(options)))

    def report(self) -> Page:
        """The page of figures that `gtm report` writes."""
        return Page(_core.report(self.path))

    def to_arviz(self, *, draws: bool = False) -> Any:
        """The trace, or with `draws` the kept draws: InferenceData, or for ArviZ 1 a DataTree."""
        from gtm._to_arviz import of_draws, of_trace

        return of_draws(self) if draws else of_trace(self)

    def to_pyldavis(self, parameter: str = "", **options: Any) -> Any:
        """What `pyLDAvis.prepare` gives, with `options` passed on. Topics keep their numbers.

        `parameter` names the topics, if the model has several sets.
        """
        import pyLDAvis

        words, topics, documents, lengths, counts = _core.topics(self.path, parameter)
        prepared = pyLDAvis.prepare(
            topics.reshape(-1, len(words)),
            documents.reshape(len(lengths), -1),
            lengths,
            words,
            counts,
            **{"sort_topics": False, **options},
        )
        # pyLDAvis calls numpy.linalg.eig on a symmetric matrix. From NumPy 2.5 the result is
        # complex even then, which JSON cannot hold.
        for axis in ("x", "y"):
            prepared.topic_coordinates[axis] = prepared.topic_coordinates[axis].to_numpy().real
        return prepared

    def _repr_html_(self) -> str:
        return preformatted(self.show())


def load(path: FilePath) -> Run:
    """Opens a run's folder, whether Python or the command wrote it."""
    _core.outline_of_run(Path(path))
    if note := _core.unfinished_note(Path(path)):
        warnings.warn(note.strip(), stacklevel=2)
    return Run(Place(path))


def resume(run: FilePath | Run, **options: Unpack[_options.Resume]) -> Run:
    """Finishes a fit that was interrupted, or makes a run `sweeps` longer."""
    return (run if isinstance(run, Run) else Run(Place(run))).resume(**options)
