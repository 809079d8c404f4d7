"""These tests run against an installed package; scripts/test-python makes one."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import gtm
import pandas as pd

COMMAND = os.environ.get("GTM", str(Path(sys.executable).with_name("gtm")))
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
LINKS, WORDS = EXAMPLES / "planted/links.csv", EXAMPLES / "planted/words.csv"
QUICK = {"warmup": 10, "sweeps": 10, "quiet": True}
QUICKLY = ("--warmup", 10, "--sweeps", 10)
DOCUMENTS = [["cat", "dog", "cat"], [], ["tax", "law"], ["dog", "law", "tax", "tax"]]


def results(folder):
    """The bytes of each CSV file."""
    files = {str(f.relative_to(folder)): f.read_bytes() for f in Path(folder).rglob("*.csv")}
    assert files
    return files


class Case(unittest.TestCase):
    """Each test works in an empty folder, and has another for temporary runs."""

    def setUp(self):
        top = tempfile.TemporaryDirectory()
        self.addCleanup(top.cleanup)
        self.work, self.temporary = Path(top.name, "work"), Path(top.name, "temporary")
        self.work.mkdir()
        self.temporary.mkdir()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.work)
        self.addCleanup(setattr, tempfile, "tempdir", tempfile.tempdir)
        tempfile.tempdir = str(self.temporary)

    def fit(self, model, data=None, **options):
        return gtm.fit(model, data, **{**QUICK, **options})

    def topics(self, tokens=None, **options):
        data = None if tokens is None else {"tokens": tokens}
        return self.fit("lda", data, **{"set": {"K": 2}, **options})

    def command(self, *arguments, status=0):
        done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def python(self, program, **options):
        environment = {**os.environ, "TMPDIR": str(self.temporary)}
        return subprocess.run(
            [sys.executable, "-c", program],
            capture_output=True,
            text=True,
            env=environment,
            **options,
        )

    def assert_same(self, left, right):
        pd.testing.assert_frame_equal(left, right, check_exact=True)
