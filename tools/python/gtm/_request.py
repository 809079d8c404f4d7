"""Spells keyword arguments as the command's options, for the library to check."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeGuard

from gtm import _core
from gtm._errors import UsageError
from gtm._sources import is_parquet_path

SOURCES = ("data", "counts", "wide", "text", "labels")
FLAGS = ("force", "brief")
# These are given once for each item, since an item may hold a list of its own.
REPEATED = ("where", "conditional", "recode")
# These name labels or headings, which must be formatted as those of a DataFrame are.
LABEL_OPTIONS = (
    "missing",
    "not_missing",
    "columns",
    "wide_from",
    "wide_to",
    "stop_words",
    "recode",
)
# These are for `follow`.
FOLLOWING = ("quiet", "progress")


def is_list(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def format_item(keyword: str, item: object) -> str:
    if keyword not in LABEL_OPTIONS or isinstance(item, str | int):
        return str(item)
    # This imports pandas, which is slow.
    from gtm._labels import format_label

    return format_label(item)


def spell(keyword: str, value: object) -> str:
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if not is_list(value):
        return format_item(keyword, value)
    if keyword == "set":
        return "[" + ",".join(map(str, value)) + "]"
    return ",".join('"' + format_item(keyword, item).replace('"', '""') + '"' for item in value)


def format_replacements(column: str, replacements: object) -> list[str]:
    if not isinstance(replacements, Mapping):
        rules = replacements if is_list(replacements) else [replacements]
        return [f"{column}={rule}" for rule in rules]
    return [
        f"{column}={spell('recode', old if is_list(old) else [old])}:"
        + ("" if new is None else spell("recode", [new]))
        for old, new in replacements.items()
    ]


def spell_each(keyword: str, value: object) -> list[str]:
    if value is None or (isinstance(value, list | tuple | set) and not value):
        return []
    if keyword in FLAGS:
        return [""] if value else []
    if isinstance(value, Mapping) and keyword == "recode":
        return [text for item in value.items() for text in format_replacements(*item)]
    if isinstance(value, Mapping):
        return [f"{name}={spell(keyword, each)}" for name, each in value.items()]
    if keyword in REPEATED and is_list(value):
        return [str(each) for each in value]
    return [spell(keyword, value)]


def add_sources(
    request: _core.Request, options: Mapping[str, Any], outline: Callable[[], _core.Outline]
) -> None:
    # One object has one name, as one file does, whatever it is given for.
    names: dict[int, str] = {}
    for keyword in SOURCES:
        sources = options.get(keyword)
        if sources is not None and not isinstance(sources, Mapping):
            raise UsageError(
                f"error: {keyword}= takes a dict, with the name of a "
                f"{'plate' if keyword == 'labels' else 'table'} for each key"
            )
        for table, source in (sources or {}).items():
            if isinstance(source, str | os.PathLike) and not is_parquet_path(source):
                request.add_option(f"--{keyword}", os.fsencode(f"{table}={os.fspath(source)}"))
                continue
            # pandas takes longer to import than a small fit of files takes to run.
            from gtm._to_table import to_table

            option, converted = to_table(keyword, table, source, outline)
            name = names.setdefault(id(source), f"<{table}>")
            request.add_table(f"--{option}", f"{table}={name}", converted)


def add_stop_words(request: _core.Request, table: str, value: object) -> None:
    if not is_list(value):
        prefix = f"{table}=" if table else ""
        return request.add_option("--stop-words", os.fsencode(prefix + spell("stop_words", value)))
    items = list(value)
    if not any(isinstance(item, os.PathLike) or is_list(item) for item in items):
        return request.add_stop_words(table, [format_item("stop_words", word) for word in items])
    for stop_list in items:
        add_stop_words(request, table, stop_list)


def add_options(request: _core.Request, options: Mapping[str, object]) -> _core.Request:
    for keyword, value in options.items():
        if keyword == "stop_words" and value is not None:
            for table, lists in (value if isinstance(value, Mapping) else {"": value}).items():
                add_stop_words(request, table, lists)
        elif keyword not in SOURCES + FOLLOWING:
            for text in spell_each(keyword, value):
                request.add_option("--" + keyword.replace("_", "-"), os.fsencode(text))
    return request


def make_request(
    options: Mapping[str, object],
    outline: Callable[[], _core.Outline],
    request: _core.Request | None = None,
) -> _core.Request:
    request = request or _core.Request()
    add_sources(request, options, outline)
    return add_options(request, options)
