"""Every release must open the runs that earlier ones wrote. tests/runs/make writes them."""

import shutil

from harness import REPOSITORY, CommandTest, rows

KEPT = REPOSITORY / "tests/runs"
NEW_ROWS = {
    "gt": ("words", "event,word\nb1,tax\n"),
    "lda": ("tokens", "doc,word\nann,tax\n"),
    **dict.fromkeys(("sbt", "revsbt", "infsbt"), ("words", "node,word\nann,tax\n")),
}


class KeptRunsTest(CommandTest):
    def copies(self, name):
        self.assertTrue((KEPT / "version-1" / name).is_dir())
        for run in sorted(KEPT.glob(f"version-*/{name}")):
            yield shutil.copytree(run, self.folder / run.relative_to(KEPT))

    def test_each_reference_model_is_shown_scored_and_extended(self):
        for name, new in NEW_ROWS.items():
            for run in self.copies(name):
                with self.subTest(run):
                    self.assertIn("tax", self.gtm("show", run).stdout)
                    self.assertIn("1 row", self.gtm("score", run, *self.table(*new)).stdout)
                    before = [row for row in rows(run / "trace.csv") if row["sweep"] != "35"]
                    self.gtm("resume", run, "--sweeps", 5)
                    after = rows(run / "trace.csv")
                    self.assertEqual([row for row in after if row["sweep"] != "40"], before)
                    self.assertEqual(len(after), len(before) + 2)

    def test_a_run_that_was_stopped_in_warm_up_is_finished(self):
        for run in self.copies("gt-unfinished"):
            self.assertIn("unfinished", self.gtm("show", run, status=1).stderr)
            self.assertIn("tax", self.gtm("resume", run).stdout)
            self.assertEqual(rows(run / "trace.csv")[-1]["sweep"], "20015")
