"""The wheel's `gtm` command, which becomes the program once it knows that it can start."""

import os
import signal
import sys

from _gtm_native import PACKAGE, libraries


def main() -> None:
    try:
        libraries.load()
    except ImportError as error:
        sys.exit(str(error))
    # Python ignores it, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(os.path.join(PACKAGE, "gtm"), sys.argv)
