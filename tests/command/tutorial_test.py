"""Runs the commands of docs/tutorial.md, and checks the output that it shows.

In a `console` block, a command starts with `$ ` and must succeed, unless it ends with `# fails`.
In its output, a line `...` stands for any lines, and `...` within a line for any text.

`GTM=PATH python3 tests/command/tutorial_test.py --update` rewrites the output that no longer
matches, and keeps the elisions. Read the diff: what it shows must not depend on the seed.
"""

import difflib
import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import GTM, REPOSITORY

TUTORIAL = REPOSITORY / "docs/tutorial.md"
BLOCK = re.compile(r"^```console\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
GAP = "..."


def pattern(line):
    return ".*".join(map(re.escape, line.split(GAP)))


def matches(shown, printed):
    lines = (r"(?:.*\n)*?" if line == GAP else pattern(line) + r"\n" for line in shown)
    return re.fullmatch("".join(lines), "".join(line + "\n" for line in printed)) is not None


def likeness(old, new):
    words = (" ".join(lines).split() for lines in (old, new))
    return difflib.SequenceMatcher(None, *words, autojunk=False).ratio()


def refreshed(shown, printed):
    """Replaces each stretch between gaps by the stretch of printed lines that is most like it."""
    if not shown:
        return printed
    # A line that fits a shown one takes its form, and so keeps its elisions.
    partial = [line for line in shown if GAP in line and line != GAP]
    rest = [next((p for p in partial if re.fullmatch(pattern(p), x)), x) for x in printed]
    groups = [list(group) for _, group in itertools.groupby(shown, GAP.__eq__)]
    lines = []
    for old in groups:
        if GAP in old:
            lines.append(GAP)
            continue
        starts = [0] if old is groups[0] else range(len(rest) + 1)
        places = [
            slice(start, end)
            for start in starts
            for end in ([len(rest)] if old is groups[-1] else range(start, len(rest) + 1))
        ]
        _, _, best = max(
            (likeness(old, rest[at]), -abs(len(rest[at]) - len(old)), at) for at in places
        )
        lines += rest[best]
        rest = rest[best.stop :]
    return lines


def run_tutorial(text):
    """Yields each command's match in `text`, what it printed, and whether it ended as it should."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(REPOSITORY / "examples", folder / "examples", ignore=made_by_readers)
        shutil.copytree(REPOSITORY / "models", folder / "models")
        (folder / "bin").mkdir()
        (folder / "bin/gtm").symlink_to(GTM)
        path = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        for block in BLOCK.finditer(text):
            for command in COMMAND.finditer(text, *block.span(1)):
                done = subprocess.run(
                    ["bash", "-c", command[1]],
                    cwd=folder / "examples/tutorial",
                    env={**os.environ, "PATH": path, "LC_ALL": "C"},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    encoding="utf-8",
                    timeout=120,
                )
                printed = [line.rstrip() for line in done.stdout.splitlines()]
                yield command, printed, done.returncode == int(command[1].endswith("# fails"))


def made_by_readers(_folder, _names):
    return {"runs", "data"}


def update():
    text = TUTORIAL.read_text(encoding="utf-8")
    for command, printed, ended_well in reversed(list(run_tutorial(text))):
        shown = command[2].splitlines()
        if not ended_well:
            print("Wrong exit status, so left alone:", command[1], *printed, sep="\n")
        elif not matches(shown, printed):
            lines = "".join(line + "\n" for line in refreshed(shown, printed))
            text = text[: command.start(2)] + lines + text[command.end(2) :]
            print("Updated:", command[1])
    TUTORIAL.write_text(text, encoding="utf-8")


class TutorialTest(unittest.TestCase):
    def test_commands_print_what_is_shown(self):
        text = TUTORIAL.read_text(encoding="utf-8")
        results = list(run_tutorial(text))
        self.assertEqual(len(results), text.count("\n$ "))
        for command, printed, ended_well in results:
            with self.subTest(command[1]):
                report = "\n".join(["it printed", *printed, "and the page shows", command[2]])
                self.assertTrue(ended_well, report)
                self.assertTrue(matches(command[2].splitlines(), printed), report)

    def test_the_readme_shows_the_derived_conditional(self):
        readme = (REPOSITORY / "README.md").read_text(encoding="utf-8")
        (formula,) = re.findall(r"^```math\n(.*)\n```", readme, re.MULTILINE)
        command = [GTM, "explain", "lda", "--brief", "--format", "markdown"]
        self.assertIn(formula, subprocess.check_output(command, encoding="utf-8"))

    def test_only_elided_text_may_differ(self):
        shown = ["a", GAP, "mean ... of 2"]
        self.assertTrue(matches(shown, ["a", "b", "c", "mean 0.5 of 2"]))
        self.assertFalse(matches(shown, ["a", "mean 0.5 of 3"]))
        self.assertFalse(matches(shown, ["a", "mean 0.5 of 2", "more"]))

    def test_refreshing_keeps_the_elisions(self):
        shown = [GAP, "the mean is 1", "seed ...", GAP]
        printed = ["a", "b", "the mean is 2", "seed 7", "c"]
        self.assertEqual(refreshed(shown, printed), [GAP, "the mean is 2", "seed ...", GAP])


if __name__ == "__main__":
    update() if sys.argv[1:] == ["--update"] else unittest.main()
