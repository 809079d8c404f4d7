"""ArviZ, pyLDAvis and Jupyter."""

import json
import warnings
from html.parser import HTMLParser

import gtm
import nbformat
import numpy as np
from nbclient import NotebookClient
from support import DOCUMENTS, EXAMPLES, LINKS, WORDS, Case

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import arviz

MARKUP = '"><script>alert(1)</script>'


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


class ConversionTest(Case):
    def test_arviz_finds_the_diagnostics_that_gtm_does(self):
        model = gtm.Model("lda").text.replace("alpha = 0.1", "alpha = [0.5, 0.5] ~ Gamma(1, 1)")
        options = {"chains": 2, "sweeps": 40, "trace_every": 1, "keep_draws": 5}
        run = self.fit(model, {"tokens": DOCUMENTS}, set={"K": 2}, **options)
        trace = run.to_arviz()
        self.assertEqual(trace.posterior["alpha"].shape, (2, 40, 2))
        self.assertEqual(trace.warmup_sample_stats["lp"].shape, (2, 10))
        ours = {each["name"]: each for each in run.info["posterior"]["convergence"]["quantities"]}
        rhat = arviz.rhat(trace)["log_joint"].item()
        self.assertAlmostEqual(rhat, ours["the log joint"]["rhat"], 7)
        last = trace.posterior["alpha"].sel(chain=2, draw=50, alpha_element=2).item()
        self.assertEqual(last, run.trace["alpha[2]"].iloc[-1])
        self.assertEqual(len(arviz.summary(trace)), 3)

        z = run.to_arviz(draws=True).posterior["z"]
        self.assertEqual(z.shape, (2, 5, 9))
        self.assertEqual(
            z.sel(chain=2, draw=50).values.tolist(), run.draws["z"]["chain2_sweep50"].tolist()
        )
        self.assertEqual(z["z_word"].values.tolist(), sum(DOCUMENTS, []))

    def test_arviz_keeps_its_own_dimensions(self):
        model = gtm.Model("lda").text.replace("alpha = 0.1", "alpha = 0.1 ~ Gamma(1, 1)")
        model = model.replace("alpha", "draw").replace("z[", "chain[")
        run = self.fit(model, {"tokens": DOCUMENTS}, sweeps=10, keep_draws=5)
        found = run.to_arviz(draws=True).posterior
        self.assertEqual((found["draw_2"].shape, found["chain_2"].shape), ((1, 5), (1, 5, 9)))

    def prepared(self, run):
        return run.to_pyldavis(n_jobs=1, lambda_step=1, R=3)

    def test_pyldavis_takes_a_documents_parameter_where_there_is_one(self):
        renamed = gtm.Model("lda").text.replace("phi", "lexicon").replace("theta", "blend")
        run = self.fit(renamed, {"tokens": DOCUMENTS}, set={"K": 3})
        blend = run.estimates["blend"].pivot(index="Doc", columns="Topic", values="mean")
        expected = 100 * blend.mul([3, 0, 2, 4], axis=0).sum() / 9
        prepared = self.prepared(run)
        np.testing.assert_allclose(prepared.topic_coordinates["Freq"], expected)
        lexicon = run.estimates["lexicon"].set_index(["Topic", "Word"])["mean"]
        for row in prepared.topic_info.query("Category == 'Topic2'").itertuples():
            self.assertAlmostEqual(row.logprob, np.log(lexicon[2, row.Term]), 3)

    def test_pyldavis_displays_real_coordinates(self):
        import pyLDAvis

        run = self.topics(DOCUMENTS, set={"K": 3})
        for options in ({}, {"mds": "pcoa"}):
            prepared = run.to_pyldavis(n_jobs=1, **options)
            self.assertEqual(set(prepared.topic_coordinates[["x", "y"]].dtypes), {np.dtype(float)})
            self.assertGreater(prepared.topic_coordinates["x"].abs().max(), 0)
            self.assertIn("mdsDat", pyLDAvis.prepared_data_to_html(prepared))

    def test_pyldavis_takes_the_shares_of_the_words_elsewhere(self):
        run = self.fit("infsbt", {"links": LINKS, "words": WORDS})
        shares = 100 * run.latents["role"]["value"].value_counts(normalize=True)
        prepared = self.prepared(run)
        found = prepared.topic_coordinates.set_index("topics")["Freq"]
        np.testing.assert_allclose(found[shares.index], shares)
        self.assertIn("tinfo", json.loads(prepared.to_json()))
        with self.assertRaisesRegex(gtm.UsageError, "no topics"):
            self.fit("sb", {"links": LINKS}).to_pyldavis()


class JupyterTest(Case):
    def test_users_text_stays_text(self):
        text = f"## {MARKUP}\n" + gtm.Model("lda").text
        run = self.fit(text, {"tokens": [[MARKUP, MARKUP, "b"]]}, set={"K": 2})
        for shown, tags in ((gtm.Model(text), ["img", "pre"]), (run, ["pre"])):
            page = Elements(shown._repr_html_())
            self.assertEqual([tag for tag, _ in page.tags], tags)
            self.assertIn(MARKUP, page.text)
        for shown in (gtm.explain(text), run.report()):
            ((tag, attributes),) = Elements(shown._repr_html_()).tags
            self.assertEqual(
                (tag, attributes["sandbox"]), ("iframe", "allow-scripts allow-downloads")
            )
            self.assertEqual(attributes["srcdoc"], shown.html)
            self.assertIn("alert(1)", shown.html)
            self.assertNotIn("<script>alert", shown.html)

    def test_the_example_notebook_runs(self):
        notebook = nbformat.read(EXAMPLES / "python.ipynb", as_version=4)
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        self.assertFalse(any(cell.outputs for cell in cells))
        NotebookClient(notebook, timeout=120).execute()
        html = "".join(o.get("data", {}).get("text/html", "") for c in cells for o in c.outputs)
        for part in ("<img", "&lt;math", "<table", "<pre>", "ldavis"):
            self.assertIn(part, html)
        self.assertEqual(list(self.work.iterdir()), [])
