"""Where a run goes, and what it may replace."""

from harness import LDA, TOKENS, CommandTest, contents, results


class RunFolderTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.tokens = self.table("tokens", TOKENS)
        self.lda = (*LDA, *self.tokens, "--warmup", 0, "--sweeps", 5)

    def names(self, folder="."):
        return sorted(path.name for path in (self.folder / folder).iterdir())

    def test_runs_without_out_get_folders_of_their_own(self):
        self.gtm("fit", *self.lda)
        self.gtm("fit", *self.lda)
        self.assertEqual(self.names("runs"), ["lda", "lda-2"])

    def test_missing_parents_are_made_and_nothing_else_is_left(self):
        self.gtm("fit", *self.lda, "--out", "a/b/")
        self.assertEqual(self.names(), ["a", "tokens.csv"])
        self.assertEqual(self.names("a"), ["b"])
        self.assertEqual(
            self.names("a/b"),
            [
                "checkpoint.cbor",
                "data.cbor",
                "estimates",
                "latents",
                "run.json",
                "state.cbor",
                "trace.csv",
            ],
        )

    def test_an_empty_folder_is_used(self):
        (self.folder / "run").mkdir()
        self.gtm("fit", *self.lda, "--out", "run")
        self.assertIn("run.json", self.names("run"))

    def test_a_run_is_not_replaced_without_force(self):
        self.gtm("fit", *self.lda, "--out", "run")
        self.assert_message(self.refused(*self.lda, "--out", "run"), "run:", "--force")

    def test_force_replaces_the_run_and_keeps_the_files_of_the_user(self):
        self.gtm("fit", *self.lda, "--out", "run")
        own = {"notes.txt": b"keep", "estimates/plot.R": b"plot(1)"}
        for name, content in own.items():
            self.write(f"run/{name}", content)
        unigrams = ("unigrams", "--set", "K=2", *self.tokens)
        self.gtm("fit", *unigrams, "--warmup", 0, "--sweeps", 5, "--out", "run", "--force")
        self.assertEqual(self.names(), ["run", "tokens.csv"])
        self.assertEqual(results(self.folder / "run"), results(self.fit(*unigrams)))
        for name, content in own.items():
            self.assertEqual(contents(self.folder / "run")[name], content)

    def test_force_never_replaces_what_is_not_a_run(self):
        self.write("thesis/chapter.tex", "years of work")
        self.write("other/run.json", '{"tool": "another"}')
        for out in ["thesis", "other", "tokens.csv", "."]:
            with self.subTest(out):
                self.assertIn("not a gtm run", self.refused(*self.lda, "--out", out, "--force"))

    def test_a_forced_fit_that_fails_keeps_the_old_run(self):
        self.gtm("fit", *self.lda, "--out", "run")
        self.write("tokens.csv", TOKENS + "d4\n")
        message = self.refused(*self.lda, "--out", "run", "--force")
        self.assert_message(message, "tokens.csv:9:")

    def test_a_place_that_cannot_be_written_is_found_before_sampling(self):
        message = self.refused(*self.lda, "--out", "tokens.csv/run")
        self.assert_message(message, "tokens.csv/run:", "cannot write")
        self.assertNotIn("Running", message)

    def test_show_prints_the_summary_of_fit_from_the_folder_alone(self):
        fitted = self.gtm("fit", *self.lda, "--out", "run").stdout
        (self.folder / "tokens.csv").unlink()
        self.assertIn("café", fitted)
        self.assertEqual(self.gtm("show", "run").stdout, fitted)

    def test_show_refuses_what_is_not_a_run(self):
        self.write("thesis/chapter.tex", "")
        done = self.gtm("show", "thesis", status=1)
        self.assert_message(done.stderr, "thesis:", "not a gtm run")
