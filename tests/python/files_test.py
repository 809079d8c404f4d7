"""What Python reads from a run's directory, and what it writes there."""

import os
import shutil
import threading
from pathlib import Path

import gtm
import pandas as pd
from support import DOCUMENTS, EXAMPLES, Case

RELEASED_RUNS = EXAMPLES.parent / "tests/runs/version-1"
GROUPS = ("latents", "estimates", "coherence", "marginals", "intervals", "co_membership", "draws")


def truncate_last_row(path):
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))


class FileTest(Case):
    def test_every_reader_names_a_truncated_file(self):
        run = self.topics(DOCUMENTS, keep_draws=2)
        for name, read in (
            ("trace.csv", lambda run: run.trace),
            ("latents/z.csv", lambda run: run.latents["z"]),
            ("estimates/theta.csv", lambda run: run.to_pyldavis()),
            ("estimates/phi.csv", lambda run: run.show()),
            ("posterior/intervals/phi.csv", lambda run: run.intervals["phi"]),
            ("posterior/draws/z.csv", lambda run: run.save("second")),
        ):
            shutil.rmtree("copy", ignore_errors=True)
            copy = run.save("copy")
            truncate_last_row(copy.path / name)
            with self.subTest(name), self.assertRaisesRegex(gtm.Error, f"copy/{name}: error"):
                read(copy)
        self.assertFalse(Path("second").exists())

    def test_a_modified_array_of_draws_is_refused(self):
        run = self.topics([["a", "b"] * 50_001], warmup=0, sweeps=100, keep_draws=100)
        path = run.path / "posterior/draws/z.npy"
        path.write_bytes(path.read_bytes()[:-1] + b"\x09")
        with self.assertRaisesRegex(gtm.Error, "z.npy: error"):
            run.draws["z"]

    def test_save_refuses_an_archive_of_another_run(self):
        other = self.topics(DOCUMENTS[:3], seed=7)
        for name in ("data.cbor", "state.cbor", "checkpoint.cbor"):
            run = self.topics(DOCUMENTS)
            shutil.copy(other.path / name, run.path)
            with self.subTest(name), self.assertRaisesRegex(gtm.Error, f"{name}: error"):
                run.save("copy")

    def test_every_table_of_a_released_run_is_read_and_copied(self):
        for name in ("gt", "infsbt", "lda", "revsbt", "sbt"):
            run = gtm.load(RELEASED_RUNS / name)
            copy = run.save(name)
            for group in GROUPS:
                for table_name, table in getattr(run, group).items():
                    self.assert_same(table, getattr(copy, group)[table_name])

    def test_truncated_posterior_files_of_a_released_run_are_refused(self):
        for index, name in enumerate(("draws.csv", "draws/z.csv", "marginals/z.csv")):
            run = gtm.load(shutil.copytree(RELEASED_RUNS / "lda", f"run{index}"))
            truncate_last_row(run.path / "posterior" / name)
            with self.subTest(name), self.assertRaisesRegex(gtm.Error, f"{name}: error"):
                run.save("copy")

    def test_save_renames_a_modified_file_and_warns(self):
        run = self.topics(DOCUMENTS)
        (run.save("copy").path / "trace.csv").write_text("mine")
        with self.assertWarnsRegex(UserWarning, "trace.csv.backup"):
            run.save("copy", force=True)
        self.assertEqual(Path("copy/trace.csv.backup").read_text(), "mine")

    def test_the_lock_excludes_another_thread(self):
        run = self.topics(DOCUMENTS)
        errors = []

        def save_copy():
            try:
                run.save("busy", force=True)
            except gtm.Error as error:
                errors.append(str(error))

        def save_twice_and_interrupt(done, _total):
            if done == 0:
                return
            # The second attempt shows that the first did not release the fit's lock.
            for _ in range(2):
                thread = threading.Thread(target=save_copy)
                thread.start()
                thread.join()
            raise KeyboardInterrupt

        with self.assertRaises(KeyboardInterrupt):
            options = {"warmup": 10**9, "trace_every": 10**6, "progress": save_twice_and_interrupt}
            self.topics(DOCUMENTS, out="busy", **options)
        self.assertEqual(["another gtm" in error for error in errors], [True, True])

    def test_text_is_saved_to_a_device(self):
        gtm.explain("lda").save(os.devnull)

    def test_private_label_columns_are_not_stored(self):
        people = pd.DataFrame({"doc": range(4), "team": list("abab"), "age": [31, 45, 52, 28]})
        people["email"] = [f"person{i}@example.org" for i in range(4)]
        run = self.topics(DOCUMENTS, labels={"Doc": people}, where=["age>18"])
        self.assertEqual(list(run.estimates["theta"]), ["Doc", "team", "Topic", "mean"])
        self.assertNotIn("@example.org", run.report().html)
        self.assertNotIn(b"@example.org", (run.path / "data.cbor").read_bytes())
