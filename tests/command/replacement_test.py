"""Replacing or extending results never loses a file that gtm did not write."""

import fcntl
import json
import shutil
import signal

from harness import LDA, REPOSITORY, TOKENS, contents, manifest
from stopping import WORK, StoppingTest, outcome

QUICK = ("--warmup", 0, "--sweeps", 5)


class ReplacementTest(StoppingTest):
    def setUp(self):
        super().setUp()
        self.tokens = self.table("tokens", TOKENS)
        self.run_directory = self.folder / "run"
        self.fit_lda = ("fit", *LDA, *self.tokens, *QUICK, "--out", "run", "--force")
        self.fit_unigrams = ("fit", "unigrams", *self.fit_lda[2:])
        self.predict = ("predict", "run", "--data", "tokens=new.csv")
        self.write("new.csv", "doc,word\nnew,cat\n")

    def list_backups(self, directory="run"):
        files = contents(self.folder / directory)
        return {name: data for name, data in files.items() if ".backup" in name}

    def test_unmodified_results_are_deleted_without_backups(self):
        self.gtm(*self.fit_lda, "--keep-draws", 2)
        self.gtm("resume", "run", "--sweeps", 5)
        self.gtm(*self.fit_unigrams)
        expected = self.fit("unigrams", "--set", "K=2", *self.tokens)
        self.assertEqual(outcome(self.run_directory), outcome(expected))

    def test_conflicting_files_directories_and_links_are_renamed(self):
        self.gtm(*self.fit_unigrams)
        self.write("run/estimates/theta.csv", "my notes")
        self.write("run/estimates/theta.csv.backup", "older notes")
        self.write("run/latents/z.csv/plot.R", "plot(1)")
        (self.run_directory / "posterior").symlink_to("nowhere")
        message = self.gtm(*self.fit_lda, "--keep-draws", 2).stderr
        self.assertIn("Renamed run/estimates/theta.csv to theta.csv.backup-2", message)
        expected = {
            "estimates/theta.csv.backup": b"older notes",
            "estimates/theta.csv.backup-2": b"my notes",
            "latents/z.csv.backup": None,
            "latents/z.csv.backup/plot.R": b"plot(1)",
            "posterior.backup": None,
        }
        self.assertEqual(self.list_backups(), expected)
        self.gtm("report", "run")

    def test_modified_results_are_renamed_by_force_and_by_resume(self):
        for command, names in (
            (self.fit_unigrams, ("latents/z.csv", "trace.csv", "data.cbor", "checkpoint.cbor")),
            (("resume", "run", "--sweeps", 5), ("estimates/phi.csv", "state.cbor")),
        ):
            with self.subTest(command[0]):
                shutil.rmtree(self.run_directory, ignore_errors=True)
                self.gtm(*self.fit_lda)
                expected = {}
                for name in names:
                    # The size stays the same, so only a checksum can tell.
                    data = (self.run_directory / name).read_bytes()[:-2] + b"x\n"
                    self.write(f"run/{name}", data)
                    expected[f"{name}.backup"] = data
                self.gtm(*command)
                self.assertEqual(self.list_backups(), expected)

    def test_a_file_that_is_added_to_the_manifest_is_not_deleted(self):
        self.gtm(*self.fit_lda)
        self.write("run/notes.txt", "mine")
        edited = manifest(self.run_directory)
        edited["files"].append("notes.txt")
        self.write("run/run.json", json.dumps(edited))
        self.gtm(*self.fit_lda)
        self.assertEqual(self.list_backups(), {"notes.txt.backup": b"mine"})

    def test_files_that_appear_during_the_first_fit_are_renamed(self):
        shutil.copytree(REPOSITORY / "tests/runs/version-1/gt-unfinished", self.run_directory)
        names = ("run.json", "trace.csv", "data.cbor", "checkpoint.cbor")
        for name in names:
            self.write(f"run/{name}", "mine")
        self.gtm("resume", "run")
        self.assertEqual(self.list_backups(), {f"{name}.backup": b"mine" for name in names})

    def test_a_run_without_checksums_keeps_only_its_modified_files(self):
        shutil.copytree(REPOSITORY / "tests/runs/version-1/lda", self.run_directory)
        self.write("run/latents/z.csv", "my notes\n")
        self.gtm(*self.fit_lda)
        self.assertEqual(self.list_backups(), {"latents/z.csv.backup": b"my notes\n"})

    def test_predict_and_simulate_rename_too(self):
        self.gtm(*self.fit_lda)
        simulate = ("simulate", *LDA, "--size", "tokens=9", "--size", "Doc=2", "--size", "Word=3")
        for command, name in ((self.predict, "latents/z.csv"), (simulate, "tokens.csv")):
            with self.subTest(command[0]):
                self.gtm(*command, "--out", command[0])
                self.write(f"{command[0]}/{name}", "mine")
                done = self.gtm(*command, "--out", command[0], "--force")
                self.assertIn(f"Renamed {command[0]}/{name}", done.stdout + done.stderr)
                self.assertEqual(self.list_backups(command[0]), {f"{name}.backup": b"mine"})

    def test_reports_and_predictions_of_earlier_results_are_renamed(self):
        self.gtm(*self.fit_lda)
        self.write("run/report-of-earlier-run.html", "mine")
        self.write("run/predictions-by-hand/notes.txt", "mine")
        for command in (self.fit_lda, ("resume", "run", "--sweeps", 5)):
            self.gtm("report", "run")
            self.gtm(*self.predict)
            self.gtm(*self.predict)
            report = (self.run_directory / "report.html").read_bytes()
            prediction = contents(self.run_directory / "predictions")
            self.gtm(*command)
        self.assertEqual(
            {path.name for path in self.run_directory.glob("[pr][re][ep]*")},
            {
                "predictions-by-hand",
                "predictions-of-earlier-run",
                "predictions-of-earlier-run-2",
                "predictions-2-of-earlier-run",
                "predictions-2-of-earlier-run-2",
                "report-of-earlier-run.html",
                "report-of-earlier-run-2.html",
                "report-of-earlier-run-3.html",
            },
        )
        files = contents(self.run_directory)
        self.assertEqual(files["report-of-earlier-run.html"], b"mine")
        self.assertEqual(files["report-of-earlier-run-3.html"], report)
        self.assertEqual(contents(self.run_directory / "predictions-of-earlier-run-2"), prediction)

    def test_report_renames_only_a_page_that_differs(self):
        self.gtm(*self.fit_lda)
        self.write("run/report.html", "mine")
        self.gtm("report", "run")
        self.gtm("report", "run")
        self.assertEqual(self.list_backups(), {"report.html.backup": b"mine"})


class LockTest(StoppingTest):
    def setUp(self):
        super().setUp()
        self.command = ("fit", *LDA, *self.table("tokens", TOKENS), "--out", "run", "--force")
        self.lock_path = self.folder / "run" / WORK / "lock"

    def test_a_fit_locks_a_regular_file_until_it_is_killed(self):
        process = self.start(*self.command, "--warmup", 10**9, "--trace-every", 10**6)
        with self.lock_path.open("r+") as file, self.assertRaises(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        self.stop(process, signal.SIGKILL)
        self.gtm(*self.command, *QUICK)
        self.assertFalse(self.lock_path.parent.exists())

    def test_a_refused_fit_leaves_the_lock_to_its_holder(self):
        self.write(self.lock_path, "")
        with self.lock_path.open("r+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            self.assertIn("another gtm", self.refused(*self.command[1:], *QUICK))
