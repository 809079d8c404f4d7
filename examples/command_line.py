"""How an example reads its numbers from the command line, and how it fails."""

import argparse
import sys
from collections.abc import Callable


class ExampleError(Exception):
    """A fault that the user can mend, so it is shown as one line without a traceback."""


def at_least(minimum: int) -> Callable[[str], int]:
    """An argparse type for whole numbers."""

    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {minimum} up")
        return int(text)

    return whole_number


def add_top_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--top", type=at_least(1), default=10, metavar="N", help="names in each list (default: 10)"
    )


def run_example(main: Callable[[], None]) -> None:
    try:
        main()
    except (ExampleError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
