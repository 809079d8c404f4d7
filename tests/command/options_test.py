"""Subcommands, options, exit statuses and progress."""

import os
import pty
import select
import subprocess

from harness import COIN, GTM, LDA, REPOSITORY, TOKENS, CommandTest, column, results

SHIPPED = sorted(path.stem for path in (REPOSITORY / "models").glob("*.gtm"))
CORPUS = "doc,word\n" + "".join(f"d{i // 10},w{i * i % 23}\n" for i in range(200))
ERASE_LINE = "\x1b[K"


class SeedTest(CommandTest):
    def test_threads_change_no_result(self):
        tokens = self.table("tokens", CORPUS)
        for schedule in ("serial", "parallel"):
            with self.subTest(schedule):
                options = ("--chains", 3, "--seed", 7, "--schedule", schedule)
                one, two, eight = (
                    results(self.fit(*LDA, *tokens, *options, "--threads", threads, warmup=10))
                    for threads in (1, 2, 8)
                )
                self.assertEqual(two, one)
                self.assertEqual(eight, one)

    def test_threads_that_share_a_chain_change_no_result(self):
        rows = "".join(f"d{n // 50},w{n * n % 211}\n" for n in range(30_000))
        inputs = (*LDA, *self.table("tokens", "doc,word\n" + rows))
        one, two, five = (
            results(self.fit(*inputs, "--schedule", "parallel", "--threads", threads))
            for threads in (1, 2, 5)
        )
        self.assertEqual(two, one)
        self.assertEqual(five, one)
        # Data this large are really dealt to shards, which have random streams of their own.
        self.assertNotEqual(results(self.fit(*inputs)), one)

    def test_seeds_and_chains_differ(self):
        tokens = self.table("tokens", CORPUS)
        runs = [self.fit(*LDA, *tokens, "--chains", 2, "--seed", seed) for seed in (1, 2)]
        log_joints = {value for run in runs for value in column(run / "trace.csv", "log_joint")}
        self.assertEqual(len(log_joints), 4)


class ShippedModelsTest(CommandTest):
    def test_a_name_means_the_same_as_the_path_from_any_folder(self):
        self.assertIn("lda", SHIPPED)
        for name in SHIPPED:
            with self.subTest(name):
                path = REPOSITORY / "models" / f"{name}.gtm"
                self.assertEqual(
                    self.gtm("compile", name, "--emit", "model").stdout,
                    self.gtm("compile", path, "--emit", "model").stdout,
                )

    def test_the_list_names_each_model_with_its_tables(self):
        lines = self.gtm("models").stdout.splitlines()
        self.assertEqual([line.split()[0] for line in lines if line[0] != " "], SHIPPED)
        first = next(i for i, line in enumerate(lines) if line.startswith("labelled-lda "))
        self.assertTrue(lines[first].endswith("  Labelled LDA (Ramage and others 2009)"))
        tables = [line.strip() for line in lines[first + 1 : first + 3]]
        self.assertEqual(tables, ["labels(doc, label)", "tokens(doc, word)"])
        self.assertLessEqual(max(map(len, lines)), 120)

    def test_a_model_is_printed_as_its_file(self):
        text = (REPOSITORY / "models/irm.gtm").read_text()
        self.assertEqual(self.gtm("models", "irm").stdout, text)
        self.assertIn("`pachinko`", self.gtm("models", "pachinco", status=2).stderr)

    def test_every_stage_of_every_model(self):
        marks = {
            "model": "observe ",
            "joint": "log joint =",
            "conditionals": "is proportional to",
            "plan": "memory for a chain",
            "llvm": "define ",
            "asm": ".globl",
        }
        for name in SHIPPED:
            for stage, mark in marks.items():
                with self.subTest(model=name, stage=stage):
                    self.assertIn(mark, self.gtm("compile", name, "--emit", stage).stdout)


class StuckTest(CommandTest):
    def test_counts_that_would_hold_the_sampler_still_are_refused(self):
        model = self.model("""plate Kind = 2
            data leaders(id: int)
            for n in leaders {
              lead[n] ~ Uniform(Kind)
              count led[lead[n]]
            }
            follow ~ Empirical(led, 0)
        """)
        message = self.refused(model, *self.table("leaders", "id\n1\n"))
        self.assert_message(message, "model.gtm:7:", "only 1 draw")
        run = self.fit(model, *self.table("leaders", "id\n1\n2\n"))
        self.assertTrue((run / "latents/follow.csv").is_file())


class SetTest(CommandTest):
    def test_a_size(self):
        run = self.fit("lda", "--set", "K=3", *self.table("tokens", TOKENS))
        self.assertEqual(column(run / "estimates/theta.csv", "Topic"), list("123") * 3)

    def test_a_list_in_place_of_one_concentration(self):
        tokens = self.table("tokens", "doc,text\nblank,\nd,cat\n", "--text")
        run = self.fit(*LDA, "--set", "alpha=[1,3]", *tokens)
        self.assertEqual(column(run / "estimates/theta.csv", "mean")[:2], ["0.25", "0.75"])

    def test_values_that_the_model_cannot_take(self):
        lda = ("lda", *self.table("tokens", TOKENS))
        for setting, cause in [
            ("K=0", "0 members"),
            ("K=2.5", "2.5 members"),
            ("alpha=0", "alpha > 0"),
            ("alpha=[1,2]", "20 cells"),
            ("beta=[1,2]", "fixed size"),
        ]:
            with self.subTest(setting):
                message = self.refused(*lda, "--set", setting)
                self.assertRegex(message, r"(?m)^lda\.gtm:\d+:\d+: error")
                self.assert_message(message, "lda.gtm:", "--set", cause)


class StatusTest(CommandTest):
    def test_check_accepts_a_good_model_and_writes_nothing(self):
        self.gtm("check", self.model(COIN), *self.table("tosses", "heads\n1\n"))
        self.assertEqual(sorted(os.listdir(self.folder)), ["model.gtm", "tosses.csv"])

    def test_a_fault_in_the_model_is_1(self):
        model = self.model(COIN.replace("Beta(a, b)", "Beta(a, c)"))
        done = self.gtm("check", model, status=1)
        self.assert_message(done.stderr, "model.gtm:5:13:", "`c`")
        self.assertEqual(done.stdout, "")

    def test_a_fault_in_the_data_is_1(self):
        done = self.gtm(
            "check", self.model(COIN), *self.table("tosses", "heads\nmaybe\n"), status=1
        )
        self.assert_message(done.stderr, "tosses.csv:2:", '"maybe"')

    def test_a_wrong_call_is_2(self):
        tokens = self.table("tokens", TOKENS)
        for arguments, cause in [
            ((), "MODEL"),
            (("lda",), "--data tokens=FILE"),
            (("lda", "--data", "tokens.csv"), "TABLE=FILE"),
            (("lda", "--data", "token=tokens.csv"), "`tokens`"),
            (("lda", *tokens, "--iterations", 5), "--iterations"),
            (("lda", *tokens, "--chains", 0), "--chains"),
            (("lda", *tokens, "--sweeps", "many"), "--sweeps"),
            (("lda", *tokens, "--set", "alhpa=1"), "`alpha`"),
            (("lda", *tokens, "--set", "K=ten"), "a number"),
            (("lda", *tokens, "--columns", "tokens=doc"), "doc, word"),
            (("lda", *tokens, "--start", "Topic=3"), "open"),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, self.refused(*arguments, status=2))

    def test_help_goes_to_standard_output(self):
        done = self.gtm("fit", "--help")
        self.assertIn("--sweeps", done.stdout)
        self.assertEqual(done.stderr, "")


class ProgressTest(CommandTest):
    """The bar is drawn only once a fit has run for a while, so these fits are too long to end."""

    def start(self, stderr):
        tokens = self.table("tokens", CORPUS)
        length = ["--warmup", "0", "--sweeps", "1000000000", "--trace-every", "1000000"]
        process = subprocess.Popen(
            [GTM, "fit", *LDA, *tokens, *length],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def read_until(self, descriptor, mark, times=1):
        seen = b""
        while seen.count(mark.encode()) < times:
            self.assertTrue(select.select([descriptor], [], [], 60)[0], seen)
            more = os.read(descriptor, 4096)
            self.assertTrue(more, seen)
            seen += more
        return seen.decode()

    def test_the_bar_is_drawn_on_a_terminal_and_not_in_a_pipe(self):
        piped = self.start(subprocess.PIPE)
        self.addCleanup(piped.stderr.close)
        in_pipe = self.read_until(piped.stderr.fileno(), "Running")

        # The piped fit started first, so by now it would have drawn a bar too.
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.start(terminal)
        os.close(terminal)
        drawn = self.read_until(screen, ERASE_LINE, times=3)
        self.assertRegex(drawn, r"\r\[[#.]+\] \d+/1000000000 sweeps")

        piped.kill()
        in_pipe += piped.stderr.read().decode()
        self.assertNotIn("\r", in_pipe)
        self.assertNotIn(ERASE_LINE, in_pipe)
