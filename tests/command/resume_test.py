"""However a fit ends, nothing is lost, and `gtm resume` gives what an unbroken fit gives."""

import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time

from harness import GTM, LDA, TOKENS, contents
from stopping import WORK, StoppingTest, outcome, pairs

ENDLESS = ("--warmup", 10**9, "--trace-every", 10**6)


class SignalTest(StoppingTest):
    def setUp(self):
        super().setUp()
        self.lda = (*LDA, *self.table("tokens", TOKENS))

    def test_each_signal_saves_and_says_how_to_go_on(self):
        process = self.start("fit", *self.lda, *ENDLESS, "--out", "my run")
        done = [0]
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            said = self.stop(process, number)
            self.assertIn("`gtm resume 'my run'`", said)
            done.append(int(re.search(r"saved after (\d+) of", said)[1]))
            self.assertGreater(done[-1], done[-2])
            process = self.start(
                "resume", "my run", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
            )

    def test_an_unfinished_run_is_called_so_and_only_force_replaces_it(self):
        self.stop(self.start("fit", *self.lda, *ENDLESS, "--out", "run"), signal.SIGINT)
        new = ("--data", "tokens=tokens.csv")
        for command in (("show", "run"), ("score", "run", *new), ("predict", "run", *new)):
            message = self.gtm(*command, status=1).stderr
            self.assert_message(message, "run:", "unfinished", "`gtm resume run`")
        self.assertIn("`gtm resume run`", self.refused(*self.lda, "--out", "run"))
        self.gtm("fit", *self.lda, "--warmup", 0, "--sweeps", 5, "--out", "run", "--force")
        self.assertEqual(outcome(self.folder / "run"), outcome(self.fit(*self.lda)))

    def test_a_second_process_is_kept_out(self):
        first = self.start("fit", *self.lda, *ENDLESS, "--out", "run")
        self.wait_for(self.folder / "run" / WORK / "checkpoint.cbor")
        for command in (("resume", "run"), ("fit", *self.lda, "--out", "run", "--force")):
            self.assert_message(self.gtm(*command, status=1).stderr, "run:", "another gtm")
        self.assertIn("saved", self.stop(first, signal.SIGTERM))

    def test_a_second_ctrl_c_leaves_at_once(self):
        process = self.start("fit", *self.lda, *ENDLESS, "--out", "run")
        self.wait_for(self.folder / "run" / WORK / "checkpoint.cbor")
        # Nobody reads this pipe, so the checkpoint is never written.
        os.mkfifo(self.folder / "run" / WORK / "staging/checkpoint.cbor")
        process.send_signal(signal.SIGINT)
        time.sleep(0.4)
        self.assertIsNone(process.poll())
        self.assertEqual(self.stop(process, signal.SIGINT), "")


class SameResultsTest(StoppingTest):
    def setUp(self):
        super().setUp()
        links = self.table("links", pairs("source,target", 300, 30, 30))
        self.network = (*links, *self.table("words", pairs("node,word", 400, 30, 40)))

    def test_chains_that_are_stopped_twice_on_other_threads(self):
        fit = ("infsbt", *self.network, "--chains", 3, "--keep-draws", 4)
        whole = self.fit(*fit, warmup=150, sweeps=25)
        fit += ("--warmup", 150, "--sweeps", 25, "--threads", 2)
        self.stop(self.start("fit", *fit, "--out", "run"), signal.SIGINT)
        self.stop(self.start("resume", "run", "--threads", 1), signal.SIGTERM)
        for name in ("links.csv", "words.csv"):
            (self.folder / name).unlink()
        self.gtm("resume", "run", "--threads", 3)
        self.assertEqual(outcome(self.folder / "run"), outcome(whole))

    def test_a_finished_run_is_left_alone(self):
        run = self.fit(*LDA, *self.table("tokens", TOKENS))
        before = contents(run)
        self.assertIn("--sweeps", self.gtm("resume", run).stderr)
        self.assertEqual(contents(run), before)

    def test_a_run_with_no_sweeps_grows_and_averages_a_large_table(self):
        fit = ("lda", "--set", "K=300", *self.table("tokens", pairs("doc,word", 3000, 20, 500)))
        run = self.fit(*fit, warmup=3, sweeps=0)
        self.gtm("resume", run, "--sweeps", 41)
        self.gtm("resume", run, "--sweeps", 160)
        self.assertEqual(outcome(run), outcome(self.fit(*fit, warmup=3, sweeps=201)))


class CrashTest(StoppingTest):
    def setUp(self):
        super().setUp()
        self.tokens = self.table("tokens", pairs("doc,word", 2000, 20, 50))
        self.run_folder = self.folder / "run"
        self.lda = ("fit", *LDA, *self.tokens, "--chains", 2, "--warmup", 10, "--sweeps", 10)

    def test_kill_at_random_moments_loses_neither_the_old_run_nor_the_new(self):
        self.gtm("fit", "unigrams", *self.tokens, "--warmup", 0, "--sweeps", 1, "--out", "old")
        for name in ("notes.txt", "latents/plot.R"):
            self.write(f"old/{name}", "mine")
        old = contents(self.folder / "old")
        forced = (*self.lda, "--out", "run", "--force", "--checkpoint-every", 0)

        def start():
            shutil.rmtree(self.run_folder, ignore_errors=True)
            shutil.copytree(self.folder / "old", self.run_folder)
            return self.start(*forced)

        process, began = start(), time.monotonic()
        self.assertEqual(process.wait(), 0)
        seconds = time.monotonic() - began
        new = outcome(self.run_folder)
        self.assertNotIn("latents/topic.csv", new)
        self.assertIn("latents/plot.R", new)

        draw = random.Random(1)
        for _ in range(int(os.environ.get("GTM_KILLS", 6))):
            process = start()
            time.sleep(seconds * draw.random())
            process.kill()
            process.wait()
            found = contents(self.run_folder)
            published = {name: data for name, data in found.items() if not name.startswith(WORK)}
            if found.get("run.json") == old["run.json"]:
                self.assertEqual(published, old)
            if f"{WORK}/checkpoint.cbor" in found:
                self.gtm("resume", "run")
            elif published == old:
                self.gtm(*forced)
            self.assertEqual({**outcome(self.run_folder), WORK: None}, {**new, WORK: None})

    def test_results_that_were_half_moved_are_no_run_until_resumed(self):
        self.gtm(*self.lda, "--out", "run")
        # The state after a kill while the new files are being moved out of the work directory.
        (self.run_folder / WORK).mkdir()
        (self.run_folder / "run.json").rename(self.run_folder / WORK / "replacing.json")
        for name in ("data.cbor", "checkpoint.cbor"):
            (self.run_folder / name).rename(self.run_folder / WORK / name)
        (self.run_folder / "latents/z.csv").unlink()
        self.assertIn("unfinished", self.gtm("show", "run", status=1).stderr)
        self.gtm("resume", "run")
        self.gtm(*self.lda, "--out", "whole")
        self.assertEqual(outcome(self.run_folder), outcome(self.folder / "whole"))

    def test_what_a_kill_in_the_first_write_leaves_is_no_run_and_is_cleared(self):
        self.write(f"run/{WORK}/staging/checkpoint.cbor", "half")
        self.write(f"run/{WORK}/data.cbor", "whole")
        for command in ("show", "resume"):
            self.assertIn("not a gtm run", self.gtm(command, "run", status=1).stderr)
        self.gtm(*self.lda, "--out", "run")
        self.assertFalse((self.run_folder / WORK).exists())

    def test_earlier_results_serve_with_a_note_while_a_forced_fit_is_unfinished(self):
        shown = self.gtm(*self.lda, "--out", "run").stdout
        self.write("run/report.html", "earlier")
        fit = ("fit", *LDA, *self.tokens, "--out", "run", "--force")
        self.stop(self.start(*fit, *ENDLESS), signal.SIGINT)
        done = self.gtm("show", "run")
        self.assertEqual(done.stdout, shown)
        self.assert_message(done.stderr, "These are the earlier results", "`gtm resume run`")
        self.gtm(*fit, "--warmup", 0)
        self.assertNotIn("report.html", contents(self.run_folder))
        self.assertEqual(contents(self.run_folder)["report-of-earlier-run.html"], b"earlier")

    def with_files_up_to(self, size, *arguments):
        done = subprocess.run(
            [GTM, *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("cannot write here", done.stderr)
        return done.stderr

    def test_a_full_disk_keeps_the_last_checkpoint(self):
        fit = ("fit", *LDA, *self.tokens, "--warmup", 0, "--sweeps", 100, "--keep-draws", 100)
        self.gtm(*fit, "--out", "whole")
        size = (self.folder / "whole/checkpoint.cbor").stat().st_size
        message = self.with_files_up_to(size - 2000, *fit, "--checkpoint-every", 0, "--out", "run")
        self.assert_message(message, f"run/{WORK}", "`gtm resume run`")
        self.assertEqual(set(contents(self.run_folder / WORK)), {"data.cbor", "checkpoint.cbor"})
        self.assertRegex(self.gtm("resume", "run").stderr, r"with [89]\d sweeps done")
        self.assertEqual(outcome(self.run_folder), outcome(self.folder / "whole"))

    def test_a_disk_that_is_full_from_the_start_costs_nothing(self):
        self.gtm(*self.lda, "--out", "run")
        before = contents(self.folder)
        for command in (
            (*self.lda, "--out", "run", "--force"),
            (*self.lda, "--out", "new/run"),
            ("resume", "run", "--sweeps", 5),
        ):
            self.assertNotIn("resume", self.with_files_up_to(1000, *command))
            self.assertEqual(contents(self.folder), before)
