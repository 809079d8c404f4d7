"""Starts gtm's native code. It stands outside `gtm`, so that the command imports little."""

import os

PACKAGE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "gtm")
