"""The whole process stays under --max-memory, or is refused before it samples."""

import random
import re
import resource
import subprocess
import sys

from harness import GTM, CommandTest, csv_text

BIGRAM = """
plate Doc, Word
data tokens(doc: Doc, word: Word)
for w in Word { next[w] ~ Dirichlet(Word, 0.01) }
for n in tokens by doc {
  if not first(n) { observe n.word ~ Categorical(next[prev(n).word]) }
}
"""
# A child's peak starts at its parent's size, so a small process stands between the test and gtm.
MEASURE = """
import os, subprocess, sys
process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(process.pid, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_maxrss * 1024 / 1e6)
"""


class MemoryLimitTest(CommandTest):
    def make_tokens(self, row_count, word_count, prefix="d"):
        rng = random.Random(row_count)
        tokens = [(f"{prefix}{row // 50}", rng.randrange(word_count)) for row in range(row_count)]
        return self.table("tokens", csv_text("doc,word", tokens))

    def run_with_limit(self, arguments, megabytes):
        """Checks the peak, and returns whether the command succeeded and its messages."""
        command = [GTM, *map(str, arguments), "--max-memory", f"{megabytes}MB"]
        done = subprocess.run(
            [sys.executable, "-c", MEASURE, *command],
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
        )
        status, peak = done.stdout.split()
        self.assertIn(status, ("0", "1"), done.stderr)
        self.assertLessEqual(float(peak), megabytes, done.stderr)
        return status == "0", done.stderr

    def find_lowest_limit(self, arguments):
        """Raises the limit to what each refusal asks for. No refusal may come after sampling."""
        megabytes = 70
        for _ in range(8):
            succeeded, message = self.run_with_limit(arguments, megabytes)
            if succeeded:
                return megabytes
            self.assertNotIn("Running", message)
            needed = re.search(r"needs (?:about|at least) (\d+)\S* MB", message)
            megabytes = int(needed[1]) + 2 if needed else megabytes + 30
        raise AssertionError(message)

    def test_a_fit_that_starts_stays_under_the_limit_and_resumes_under_it(self):
        tokens = self.make_tokens(200_000, 6000)
        for index, arguments in enumerate(
            [
                (self.model(BIGRAM),),
                ("unigrams", "--set", "K=2000"),
                ("lda", "--set", "K=3000", "--keep-draws", 2),
                ("lda", "--chains", 3, "--schedule", "parallel", "--keep-draws", 4),
            ]
        ):
            with self.subTest(arguments):
                schedule = ("--warmup", 1, "--sweeps", 4, "--out", f"run{index}")
                limit = self.find_lowest_limit(("fit", *arguments, *tokens, *schedule))
                resume = ("resume", f"run{index}", "--sweeps", 1)
                succeeded, message = self.run_with_limit(resume, limit + 10)
                self.assertTrue(succeeded, message)

    def test_one_copy_of_the_count_tables_is_enough(self):
        fit = ("fit", self.model(BIGRAM), *self.make_tokens(200_000, 10_000), "--keep-draws", 2)
        self.assertTrue(*self.run_with_limit(fit, 560))

        def limit_address_space():
            resource.setrlimit(resource.RLIMIT_AS, (450_000_000, 450_000_000))

        done = subprocess.run(
            [GTM, *map(str, fit)],
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            preexec_fn=limit_address_space,
        )
        self.assertIn("the limit is 450 MB, set by `ulimit -v`", done.stderr)
        self.assertNotIn("Running", done.stderr)

    def test_a_file_too_large_to_load_is_refused_within_the_limit(self):
        rows = "".join(f"document{row},word{row}\n" for row in range(1_500_000))
        fit = ("fit", "lda", *self.table("tokens", "doc,word\n" + rows))
        succeeded, message = self.run_with_limit(fit, 100)
        self.assertFalse(succeeded)
        self.assertIn("reading tokens.csv needs", message)

    def test_score_and_predict_stay_under_the_limit(self):
        run = self.fit("lda", "--set", "K=3000", *self.make_tokens(100_000, 6000), sweeps=1)
        new_tokens = self.make_tokens(40, 6000, prefix="new")
        for command in ("score", "predict"):
            arguments = (command, run, *new_tokens, "--states", 2)
            self.assertGreater(self.find_lowest_limit(arguments), 100)
