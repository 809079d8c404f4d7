"""Prints headings, wrapped text and aligned tables."""

import textwrap
from collections.abc import Sequence

WIDTH = 100


def print_wrapped(text: str, indent: int = 0) -> None:
    margin = " " * indent
    print(
        textwrap.fill(
            text,
            WIDTH,
            initial_indent=margin,
            subsequent_indent=margin + "    " if indent else "",
            break_on_hyphens=False,
        ),
        flush=True,
    )


def print_heading(title: str, note: str = "") -> None:
    print(f"\n{title}\n{'-' * len(title)}")
    if note:
        print_wrapped(note)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The first column names the row, and the others are set to the right, as numbers are."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    print()
    for name, *cells in (header, *rows):
        padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        print(" ", "  ".join([name.ljust(widths[0]), *padded]).rstrip(), flush=True)
