"""The keyword arguments of each call. They are the command's options; see `gtm COMMAND --help`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from gtm._sources import FilePath, Sources

# A string is read as the command reads it. The items of a list are taken as they are.
Values: TypeAlias = str | float | Collection[str | float]
# A name or path, or the words themselves.
StopList: TypeAlias = FilePath | Collection[str]
# The lists in a sequence add up, if it has a `Path` or a list among its items.
StopLists: TypeAlias = StopList | Sequence[StopList]
# As on the command line, "1,2,3:yea"; or from each value, or tuple of values, to its replacement.
Replacements: TypeAlias = str | Sequence[str] | Mapping[Any, object]


class Following(TypedDict, total=False):
    quiet: bool
    progress: Callable[[int, int], object] | None


class Cells(TypedDict, total=False):
    missing: Values | Mapping[str, Values]
    not_missing: Values | Mapping[str, Values]
    spellings: Literal["merge", "keep"]


class Files(Cells, total=False):
    counts: Sources
    wide: Sources
    text: Sources
    lines: Mapping[str, FilePath]
    labels: Sources
    columns: Mapping[str, Sequence[str]]
    wide_rows: Mapping[str, str]
    wide_from: Mapping[str, str]
    wide_to: Mapping[str, str]
    where: str | Sequence[str]
    no_header: str | Collection[str]
    skip_rows: Mapping[str, int]
    join_rows: str | Collection[str]
    recode: str | Sequence[str] | Mapping[str, Replacements]
    encoding: str | Mapping[str, str]
    split: str | Mapping[str, str]
    stop_words: StopLists | Mapping[str, StopLists]


class Inputs(Files, total=False):
    min_df: float | str | Mapping[str, float | str]
    max_df: float | str | Mapping[str, float | str]
    set: Mapping[str, float | Collection[float]]


class Output(TypedDict, total=False):
    out: FilePath | None
    force: bool


class Resume(Following, total=False):
    sweeps: int
    threads: int
    checkpoint_every: float
    max_memory: str


class Fit(Inputs, Resume, Output, total=False):
    start: Mapping[str, int]
    warmup: int
    chains: int
    seed: int
    trace_every: int
    keep_draws: int
    schedule: Literal["serial", "parallel"]
    vector_bits: Literal[128, 256, 512]


class Explain(Inputs, total=False):
    format: Literal["text", "markdown", "latex", "html"]
    var: str
    brief: bool
    at: int
    seed: int


class Verify(Inputs, total=False):
    conditional: str | Sequence[str]
    seed: int


class Simulate(Inputs, Output, total=False):
    size: Mapping[str, int]
    seed: int


class States(TypedDict, total=False):
    states: int
    seed: int
    max_memory: str
    quiet: bool


class Score(Files, States, total=False):
    particles: int


class Predict(Files, States, Output, total=False):
    sweeps: int


class Links(States, total=False):
    links: int
    table: str
    max_pairs: int


class Compare(Cells, total=False):
    var: str | Sequence[str]
    columns: str | Sequence[str]
    by: str
    encoding: str


class Show(TypedDict, total=False):
    top: int
    members: int
