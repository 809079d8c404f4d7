"""Where runs live, and what stopping one leaves."""

import contextlib
import gc
import io
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gtm
from support import DOCUMENTS, LINKS, Case, results

ENDLESS = 10**9


class FolderTest(Case):
    def test_a_temporary_run_lasts_as_long_as_something_needs_it(self):
        latents = self.topics(DOCUMENTS).latents
        self.assertEqual(len(latents["z"]), 9)
        self.assertEqual(len(list(self.temporary.iterdir())), 1)
        del latents
        self.assertEqual(list(self.temporary.iterdir()) + list(self.work.iterdir()), [])

    def test_a_saved_run_is_whole_and_replaces_nothing(self):
        run = self.topics(DOCUMENTS)
        run.save("kept")
        expected = results(run.resume(sweeps=5, quiet=True).path)
        with self.assertRaisesRegex(gtm.Error, "already a run here"):
            run.save("kept")
        Path("notes").mkdir()
        Path("notes/mine.txt").write_text("mine")
        with self.assertRaisesRegex(gtm.Error, "never replaced"):
            run.save("notes", force=True)
        self.assertEqual(results(run.save(run.path, force=True).path), expected)
        del run
        self.assertEqual(results(gtm.resume("kept", sweeps=5, quiet=True).path), expected)

    def test_a_pickled_run_keeps_its_folder(self):
        pickled = pickle.dumps(self.topics(DOCUMENTS))
        self.assertEqual(len(pickle.loads(pickled).latents["z"]), 9)

    def test_a_script_that_fails_keeps_its_run_and_one_that_ends_does_not(self):
        fit = f"import gtm\nrun = gtm.fit('sb', {{'links': {str(LINKS)!r}}}, warmup=1, sweeps=1)\n"
        done = self.python(fit + "import sys\nassert 'pandas' not in sys.modules")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("Running 1 chain", done.stderr)
        self.assertEqual(list(self.temporary.iterdir()), [])
        failed = self.python(fit + "run.svae('kept')")
        (kept,) = self.temporary.iterdir()
        self.assertIn(f"gtm has kept {kept}", failed.stderr)
        self.assertIn("sender", gtm.load(kept).latents)


class StoppingTest(Case):
    def interrupt(self, call, **options):
        """Sends a real SIGINT from a thread, which can run only if the fit has freed the GIL."""
        has_begun = threading.Event()

        def press():
            if has_begun.wait(60):
                os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(
            signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        threading.Thread(target=press).start()
        with self.assertRaises(KeyboardInterrupt) as caught:
            call(progress=lambda done, total: has_begun.set(), quiet=True, **options)
        return caught.exception

    def test_ctrl_c_saves_a_checkpoint_that_resumes(self):
        stop = self.interrupt(gtm.fit, model="sb", data={"links": LINKS}, warmup=0, sweeps=ENDLESS)
        self.assertRegex(str(stop), rf"Stopped and saved after \d+ .* `gtm resume {stop.path}`")
        with self.assertRaisesRegex(gtm.Error, "unfinished"):
            gtm.load(stop.path)
        again = self.interrupt(gtm.resume, run=stop.path)
        self.assertGreater(int(str(again).split()[4]), int(str(stop).split()[4]))

    def test_a_stopped_extension_keeps_a_temporary_run(self):
        run = self.topics(DOCUMENTS)
        stop = self.interrupt(run.resume, sweeps=ENDLESS)
        path = stop.path
        with contextlib.redirect_stderr(io.StringIO()) as said:
            del run, stop
            gc.collect()
        self.assertIn(f"gtm has kept {path}", said.getvalue())
        with self.assertWarnsRegex(UserWarning, "earlier results"):
            self.assertEqual(len(gtm.load(path).trace), 2)

    def test_a_terminal_gets_a_bar(self):
        class Terminal(io.StringIO):
            def isatty(self):
                return True

            def write(self, text):
                if f"/{ENDLESS}" in text and "sweeps/s" not in self.getvalue():
                    super().write(text)
                    raise SystemExit
                return super().write(text)

        with contextlib.redirect_stderr(Terminal()) as screen, self.assertRaises(SystemExit):
            self.topics(DOCUMENTS, warmup=0, sweeps=ENDLESS, quiet=False)
        self.assertIn("Stopped and saved", screen.getvalue())

    def test_progress_ends_at_the_total(self):
        calls = []
        self.topics(DOCUMENTS, chains=2, progress=lambda *call: calls.append(call))
        self.assertEqual(calls[-1], (40, 40))

    def test_fits_on_several_threads_equal_fits_in_turn(self):
        def fit(seed):
            return self.fit("sb", {"links": LINKS}, seed=seed)

        with ThreadPoolExecutor(2) as pool:
            runs = list(pool.map(fit, [1, 2]))
        for seed, run in zip([1, 2], runs, strict=True):
            self.assert_same(run.latents["sender"], fit(seed).latents["sender"])
