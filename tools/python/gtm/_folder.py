"""Folders of results, whose tables are read when first asked for."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gtm import _core
from gtm._place import Place

if TYPE_CHECKING:
    import pandas as pd


class Folder:
    def __init__(self, place: Place) -> None:
        self._place = place
        self._frames: dict[str, pd.DataFrame] = {}
        self._version: tuple[int, int] | None = None

    @property
    def path(self) -> Path:
        """If no `out` was given, this folder goes when the object does."""
        return self._place.path

    @property
    def info(self) -> dict[str, Any]:
        """The folder's run.json."""
        info: dict[str, Any] = json.loads(_core.manifest(self.path))
        return info

    def _frame(self, group: str, name: str, file: str) -> pd.DataFrame:
        from gtm._to_frame import read_frame

        # Whoever resumes or replaces a run writes a new run.json.
        status = (self.path / "run.json").stat()
        if self._version != (version := (status.st_ino, status.st_mtime_ns)):
            self._frames, self._version = {}, version
        if file not in self._frames:
            self._frames[file] = read_frame(self.path, group, name, file)
        return self._frames[file]

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_frames": {}}

    def __repr__(self) -> str:
        return f"<gtm.{type(self).__name__} in {self.path}>"


class Tables(Mapping[str, "pd.DataFrame"]):
    """A DataFrame for each name."""

    def __init__(self, folder: Folder, group: str) -> None:
        self._folder = folder
        self._group = group

    def _files(self) -> dict[str, str]:
        return dict(_core.result_files(self._folder.path, self._group))

    def __getitem__(self, name: str) -> pd.DataFrame:
        files = self._files()
        if name not in files:
            raise KeyError(f"`{name}` is not among the {self._group}, which are {list(files)}")
        return self._folder._frame(self._group, name, files[name])

    def __contains__(self, name: object) -> bool:
        return name in self._files()

    def __iter__(self) -> Iterator[str]:
        return iter(self._files())

    def __len__(self) -> int:
        return len(self._files())

    def __repr__(self) -> str:
        return f"<{self._group}: {', '.join(self)}>"


class Inferred(Folder):
    @property
    def latents(self) -> Tables:
        """Each latent variable: its index columns, `value` and `probability`."""
        return Tables(self, "latents")

    @property
    def estimates(self) -> Tables:
        """Each parameter's posterior means, with a row for every cell."""
        return Tables(self, "estimates")


class Prediction(Inferred):
    """What `Run.predict` inferred. `skipped` counts each table's rows that had an unseen label."""

    def __init__(self, place: Place, skipped: dict[str, int]) -> None:
        super().__init__(place)
        self.skipped = skipped


class Simulation(Folder):
    """What `simulate` drew."""

    @property
    def data(self) -> Tables:
        """The tables, ready for `fit`."""
        return Tables(self, "tables")

    @property
    def truth(self) -> Tables:
        """The true value of each latent variable."""
        return Tables(self, "truth")
