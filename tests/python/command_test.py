"""Python gives what the command gives."""

import io
import json
import re
import shutil

import gtm
import pandas as pd
from gtm import _options
from support import EXAMPLES, LINKS, QUICKLY, WORDS, Case, results

NETWORK = ("--data", f"links={LINKS}", "--data", f"words={WORDS}")


class SameResultsTest(Case):
    def test_a_fit_of_frames_has_the_bytes_of_the_commands(self):
        links = pd.read_csv(LINKS)
        data = {"links": links, "words": pd.read_csv(WORDS)}
        run = self.fit("infsbt", data, seed=3, chains=2, keep_draws=3, start={"Role": 4})
        options = ("--seed", 3, "--chains", 2, "--keep-draws", 3, "--start", "Role=4")
        self.command("fit", "infsbt", *NETWORK, *QUICKLY, *options, "--out", "run")
        self.assertEqual(results(run.path), results("run"))
        self.assert_same(run.latents["sender"][["source", "target"]], links[["source", "target"]])
        for table, file in (
            (run.trace, "trace"),
            (run.latents["sender"], "latents/sender"),
            (run.estimates["phi"], "estimates/phi"),
            (run.draws["role"], "posterior/draws/role"),
            (run.intervals["psi"], "posterior/intervals/psi"),
            (run.co_membership["sender"], "posterior/co_membership/sender"),
            (run.coherence["psi"], "posterior/coherence/psi"),
        ):
            self.assert_same(table, pd.read_csv(f"run/{file}.csv"))
        shares = run.estimates["theta"]
        self.assertEqual(shares["Role"].isna().tolist(), [False] * (len(shares) - 1) + [True])
        self.assertEqual(shares["Role"].dtype, "Int64")
        self.assertEqual(run.show(top=3), self.command("show", run.path, "--top", 3).stdout)

    def test_each_resumes_the_others_run(self):
        data = {"links": LINKS}
        self.command("fit", "sb", *NETWORK[:2], *QUICKLY, "--out", "theirs")
        ours = self.fit("sb", data, out="ours")
        self.assertEqual(ours.trace["sweep"].max(), 20)
        self.command("resume", "ours", "--sweeps", 10)
        theirs = gtm.resume("theirs", sweeps=10, quiet=True)
        self.assertEqual(results("ours"), results("theirs"))
        self.assertEqual(ours.trace["sweep"].max(), 30)
        self.assert_same(theirs.trace, self.fit("sb", data, sweeps=20).trace)

    def test_scores_links_and_comparisons(self):
        links = pd.read_csv(LINKS)
        run = self.fit("sb", {"links": links}, set={"K": 4})
        links[:20].to_csv("held.csv", index=False)
        printed = self.command(
            "score", run.path, "--data", "links=held.csv", "--states", 2, "--json"
        )
        expected = json.loads(printed.stdout)["tables"][0]
        score = run.score({"links": links[:20]}, states=2, quiet=True).loc[expected.pop("table")]
        self.assertEqual(score[list(expected)].to_dict(), expected)

        listed = self.command("predict", run.path, "--links", 3, "--states", 1).stdout
        self.assert_same(
            run.missing_links(links=3, states=1, quiet=True),
            pd.read_csv(io.StringIO(listed)),
        )
        names = ("--var", "sender,receiver", "--columns", "true_sender,true_receiver")
        expected = json.loads(self.command("compare", run.path, LINKS, *names, "--json").stdout)
        found = run.compare(
            links, var=["sender", "receiver"], columns=["true_sender", "true_receiver"]
        )
        self.assertEqual(found.reset_index().to_dict("records"), [expected])

    def test_simulations_and_predictions(self):
        sizes = {"Doc": 30, "tokens": 900}
        made = gtm.simulate("lda", set={"K": 3}, size=sizes, seed=2)
        options = ("--set", "K=3", "--size", "Doc=30", "--size", "tokens=900", "--seed", 2)
        self.command("simulate", "lda", *options, "--out", "made")
        self.assertEqual(results(made.path), results("made"))
        self.assert_same(made.truth["z"], pd.read_csv("made/truth/z.csv"))
        run = self.fit("lda", made.data, set={"K": 3}, warmup=100)
        self.assertGreater(run.compare(made).loc["z", "nmi"], 0.5)

        word = made.data["tokens"]["word"][0]
        new = pd.DataFrame({"doc": [7, 7], "word": [word, "unheard"]})
        predicted = run.predict({"tokens": new}, quiet=True)
        new.to_csv("new.csv", index=False)
        self.command("predict", run.path, "--data", "tokens=new.csv", "--out", "predicted")
        self.assertEqual(results(predicted.path), results("predicted"))
        self.assertEqual(predicted.skipped, {"tokens": 1})
        self.assert_same(predicted.latents["z"][["doc", "word"]], new[:1])
        self.assertEqual(predicted.estimates["theta"]["Doc"].tolist(), [7, 7, 7])

    def test_texts_about_models(self):
        self.assertEqual(
            gtm.check("sb", {"links": LINKS}), self.command("check", "sb", *NETWORK[:2]).stdout
        )
        self.assertEqual(gtm.explain("lda"), self.command("explain", "lda").stdout)
        self.assertEqual(
            gtm.explain("lda", format="latex", brief=True),
            self.command("explain", "lda", "--format", "latex", "--brief").stdout,
        )
        self.assertEqual(gtm.Model("gt").text, self.command("models", "gt").stdout)
        self.assertEqual(gtm.models().loc["lda", "tables"], "tokens(doc: Doc, word: Word)")
        self.assertEqual(f"gtm {gtm.__version__}\n", self.command("--version").stdout)
        wrong = gtm.verify("lda", conditional="z: theta.n[n.doc, k] + alpha")
        self.assertFalse(wrong)
        refusal = self.command(
            "verify", "lda", "--conditional", "z: theta.n[n.doc, k] + alpha", status=1
        )
        self.assertEqual(wrong.report.strip(), refusal.stdout.strip())

    def test_a_model_is_text_a_path_or_a_model(self):
        path = EXAMPLES / "tutorial/coin.gtm"
        tosses = {"tosses": pd.DataFrame({"heads": [True, True, False]})}
        for model in (path, str(path), path.read_text(), gtm.Model(path.read_text())):
            run = self.fit(model, tosses, set={"a": 2, "b": 1e-7})
            self.assertAlmostEqual(run.estimates["p"]["mean"].item(), 4 / 5, 6)

    def test_runs_of_format_1_open(self):
        shutil.copytree(EXAMPLES.parent / "tests/runs/version-1/lda", "kept")
        expected = pd.read_csv("kept/latents/z.csv")
        self.assert_same(gtm.load("kept").latents["z"], expected)


class ErrorTest(Case):
    def test_exceptions_carry_the_commands_messages(self):
        (self.work / "bad.gtm").write_text("plate A\nx ~ Categorical(thet)\n")
        links = {"links": LINKS}
        for call, arguments, status in (
            (lambda: gtm.check("bad.gtm"), ("check", "bad.gtm"), 1),
            (lambda: gtm.fit("lad"), ("fit", "lad"), 1),
            (lambda: gtm.fit("lda"), ("fit", "lda"), 2),
            (
                lambda: gtm.fit("sb", {"links": "no.csv"}),
                ("fit", "sb", "--data", "links=no.csv"),
                1,
            ),
            (lambda: gtm.fit("sb", links, chains=0), ("fit", "sb", "--chains", 0), 2),
            (lambda: gtm.fit("sb", links, seed=1.5), ("fit", "sb", "--seed", 1.5), 2),
            (
                lambda: gtm.fit("sb", links, schedule="paralel"),
                ("fit", "sb", "--schedule", "paralel"),
                2,
            ),
            (lambda: gtm.fit("sb", links, max_memory="8"), ("fit", "sb", "--max-memory", 8), 2),
            (lambda: gtm.load(self.work), ("show", self.work), 1),
        ):
            with self.subTest(arguments), self.assertRaises(gtm.Error) as caught:
                call()
            self.assertIs(type(caught.exception), (gtm.Error, gtm.UsageError)[status - 1])
            self.assertEqual(
                f"{caught.exception}\n", self.command(*arguments, status=status).stderr
            )
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_no_option_is_ignored(self):
        for options, phrase in (
            ({"sweps": 3}, "did you mean `--sweeps`"),
            ({"seed": [1, 2]}, "expected a whole number"),
            ({"stop_words": ["a"]}, "no table is given with --text"),
            ({"counts": pd.DataFrame()}, "takes a dict"),
        ):
            with self.assertRaisesRegex(gtm.UsageError, phrase):
                gtm.fit("sb", {"links": LINKS}, **options)

    def test_the_keywords_are_the_commands_options(self):
        for name, keywords in (
            ("fit", [_options.Fit]),
            ("resume", [_options.Resume]),
            ("check", [_options.Inputs]),
            ("explain", [_options.Explain]),
            ("verify", [_options.Verify]),
            ("simulate", [_options.Simulate]),
            ("score", [_options.Score]),
            ("predict", [_options.Predict, _options.Links]),
            ("compare", [_options.Compare]),
            ("show", [_options.Show]),
        ):
            listed = re.findall(r"^ +--([\w-]+)", self.command(name, "--help").stdout, re.M)
            theirs = {option.replace("-", "_") for option in listed} - {"data", "json", "diagram"}
            ours = {key for each in keywords for key in each.__annotations__} - {
                "quiet",
                "progress",
            }
            self.assertEqual(
                ours, theirs - ({"out", "force"} if name == "explain" else set()), name
            )
