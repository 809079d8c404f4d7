"""Runs the real gtm command, named by the variable GTM, in a temporary folder."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
GTM = str(Path(os.environ.get("GTM", REPOSITORY / "build/bin/gtm")).resolve())

TOKENS = "doc,word\nd1,cat\nd1,dog\nd1,cat\nd2,fish\nd2,café\nd3,dog\nd3,fish\n"
LDA = ("lda", "--set", "K=2")

COIN = """
param a = 2
param b = 3
data tosses(heads: bool)
p ~ Beta(a, b)
for n in tosses {
  observe n.heads ~ Bernoulli(p)
}
"""

LIKES = """
plate Post, Author
data posts(post: Post, author: Author) key(post)
data views(post: Post, liked: bool)
for a in Author {
  p[a] ~ Beta(1, 1)
}
for n in views {
  observe n.liked ~ Bernoulli(p[posts[n.post].author])
}
"""

CHANCE = """
family Chance(a: real, b: real) {
  stat n: int, failures: int
  distribution Geometric(p: parameter) gives y: int {
    require y >= 0
    n += 1
    failures += y
  }
  log_marginal = log_rising(a, n) + log_rising(b, failures) - log_rising(a + b, n + failures)
  log_density(x) = ((a - 1) * log(x) + (b - 1) * log(1 - x)
                    + log_gamma(a + b) - log_gamma(a) - log_gamma(b))
  log_likelihood(x) = n * log(x) + failures * log(1 - x)
  estimate mean = (a + n) / (a + b + n + failures)
}
"""


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.runs = 0

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def table(self, name, content, option="--data"):
        """Writes NAME.csv, and returns the arguments that give it as the table NAME."""
        return option, f"{name}={self.write(name + '.csv', content)}"

    def model(self, text):
        return self.write("model.gtm", text)

    def gtm(self, *arguments, status=0):
        done = subprocess.run(
            [GTM, *map(str, arguments)],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def fit(self, *arguments, warmup=0, sweeps=5):
        """Fits into a new folder, and returns its path."""
        self.runs += 1
        out = f"run{self.runs}"
        self.gtm("fit", *arguments, "--warmup", warmup, "--sweeps", sweeps, "--out", out)
        return self.folder / out

    def refused(self, *arguments, status=1):
        """The message of a fit that must fail, print no result and leave nothing behind."""
        before = contents(self.folder)
        done = self.gtm("fit", *arguments, status=status)
        self.assertEqual(done.stdout, "")
        self.assertEqual(contents(self.folder), before)
        return done.stderr

    def pdflatex(self, name):
        """The log of a LaTeX file that must typeset."""
        done = subprocess.run(
            ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name],
            cwd=self.folder,
            capture_output=True,
            encoding="latin-1",
        )
        self.assertEqual(done.returncode, 0, done.stdout[-1500:])
        return done.stdout

    def assert_message(self, message, place, *phrases):
        """Some line starts with `place`, and the message holds every phrase."""
        self.assertTrue(any(line.startswith(place) for line in message.splitlines()), message)
        for phrase in phrases:
            self.assertIn(phrase, message)


def contents(folder):
    """Everything under a folder: the bytes of each file, and None for each folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def results(run):
    """The text of a run's tables. run.json is left out, since it holds timings."""
    found = {name: data.decode() for name, data in contents(run).items() if name.endswith(".csv")}
    assert "trace.csv" in found
    return found


def manifest(run):
    return json.loads((run / "run.json").read_bytes())


def csv_text(header, rows):
    """For cells that need no quotes."""
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def column(path, name):
    return [row[name] for row in rows(path)]


def last_log_joint(run):
    return float(column(run / "trace.csv", "log_joint")[-1])
