"""Prints Markdown tables a row at a time, as the figures come in."""

from samplers import Result


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(caption: str, *columns: str) -> None:
    print(f"\n{caption}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def milliseconds(result: Result) -> str:
    return f"{result.seconds_a_sweep * 1e3:,.2f}"


def megabytes(*results: Result) -> str:
    return ", ".join(f"{result.peak_megabytes:,.0f}" for result in results)


def log_joints(*results: Result) -> str:
    return ", ".join(f"{result.log_joint / 1e6:.4f}" for result in results)
