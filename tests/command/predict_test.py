"""score and predict, against probabilities worked out by hand."""

import json
import math

from harness import COIN, CommandTest, column, rows

# Two kinds whose words are known: red has a a a b, and blue has b b.
LABELLED = """
plate Kind = 2
plate Doc, Word
data tokens(doc: Doc, word: Word)
data labels(doc: Doc, kind: Kind)
pi ~ Dirichlet(Kind, [3, 1])
for k in Kind { phi[k] ~ Dirichlet(Word, 1) }
for d in Doc { kind[d] ~ Categorical(pi) }
for n in tokens { observe n.word ~ Categorical(phi[kind[n.doc]]) }
for r in labels { given kind[r.doc] = r.kind }
weight phi = WEIGHT
"""
LINKS = "source,target\na,b\na,b\na,c\nb,c\n"


class PredictTest(CommandTest):
    def labelled(self, weight=1):
        return self.fit(
            self.model(LABELLED.replace("WEIGHT", str(weight))),
            *self.table("tokens", "doc,word\nred,a\nred,a\nred,a\nred,b\nblue,b\nblue,b\n"),
            *self.table("labels", "doc,kind\nred,1\nblue,2\n"),
        )

    def new(self, table, content):
        return "--data", f"{table}={self.write('new.csv', content)}"

    def score(self, run, table, content, *options):
        printed = self.gtm("score", run, *self.new(table, content), "--json", *options).stdout
        return json.loads(printed)["tables"][0]

    def test_rows_are_scored_one_by_one_against_the_fit(self):
        run = self.fit(self.model(COIN), *self.table("tosses", "heads\n1\n1\n0\n"))
        found = self.score(run, "tosses", "heads\n1\n1\n1\n")
        self.assertAlmostEqual(found["log_likelihood"], 3 * math.log(4 / 8), places=5)
        self.assertAlmostEqual(found["perplexity"], 2, places=5)

    def test_a_new_document_has_its_kind_summed_out_and_no_weight(self):
        found = self.score(self.labelled(7), "tokens", "doc,word\nnew,a\nnew,zebra\nnew,b\n")
        expected = 4 / 6 * (4 / 6 * 2 / 7) + 2 / 6 * (1 / 4 * 3 / 5)
        self.assertAlmostEqual(found["log_likelihood"], math.log(expected), places=5)
        self.assertEqual((found["rows"], found["skipped"]), (2, 1))

    def test_probabilities_of_all_links_sum_to_one(self):
        words = self.table("words", "node,word\na,x\nc,y\nc,y\n")
        for model in ("sbt", "revsbt", "infsbt"):
            with self.subTest(model):
                run = self.fit(model, *self.table("links", LINKS), *words)
                total = sum(
                    math.exp(
                        self.score(run, "links", f"source,target\n{i},{j}\n")["log_likelihood"]
                    )
                    for i in "abc"
                    for j in "abc"
                )
                self.assertAlmostEqual(total, 1, places=4)

    def test_link_ranks_and_missing_links_with_one_role(self):
        # The nodes have 3, 3 and 2 ends, so a,a and b,b lead, a,b and b,a follow, and five tie.
        run = self.fit("sb", "--set", "K=1", "--set", "beta=100", *self.table("links", LINKS))
        self.assertEqual(self.score(run, "links", "source,target\nc,a\n")["mean_rank"], 7)
        self.assertEqual(self.score(run, "links", "source,target\nb,a\n")["mean_rank"], 3.5)
        listed = self.gtm("predict", run).stdout.splitlines()
        self.assertEqual([line[:3] for line in listed[1:]], ["b,a", "c,a", "c,b"])
        self.assertAlmostEqual(float(listed[1][4:]), 103 / 308 * 103 / 309, places=5)

    def test_held_out_votes_are_scored_against_the_fitted_ones(self):
        votes = self.table("votes", "event,entity,choice\ne,a,yes\ne,b,yes\nf,c,no\n")
        run = self.fit("blockstructures", "--set", "G=1", *votes)
        found = self.score(run, "votes", "event,entity,choice\ne,c,yes\n")
        self.assertAlmostEqual(found["log_likelihood"], math.log(2 / 3 * 3 / 4), places=5)

    def test_a_held_out_row_cannot_repeat_a_fitted_key(self):
        votes = "event,entity,choice\ne,a,yes\n"
        run = self.fit("blockstructures", *self.table("votes", votes))
        message = self.gtm("score", run, *self.new("votes", votes), status=1).stderr
        self.assert_message(message, "new.csv:2:", "in the fitted data")

    def test_new_documents_get_their_posterior_or_else_the_prior(self):
        new = self.new("tokens", "doc,word\nnew,b\nblank,zebra\n")
        done = self.gtm("predict", self.labelled(), *new, "--out", "found")
        self.assertIn("1 skipped", done.stderr)
        found = rows(self.folder / "found/latents/kind.csv")
        self.assertEqual([(r["Doc"], r["value"]) for r in found], [("new", "2"), ("blank", "1")])
        blue, red = 2 / 6 * 3 / 4, 4 / 6 * 2 / 6
        self.assertAlmostEqual(float(found[0]["probability"]), blue / (blue + red), places=5)
        self.assertAlmostEqual(float(found[1]["probability"]), 4 / 6, places=5)

    def test_new_documents_get_topic_shares_under_the_runs_numbers(self):
        tokens = "doc,word\n" + "p,cat\n" * 30 + "q,sun\n" * 30
        run = self.fit("lda", "--set", "K=2", *self.table("tokens", tokens), warmup=200)
        sun = column(run / "latents/z.csv", "value")[-1]
        self.gtm("predict", run, *self.new("tokens", "doc,word\n" + "r,sun\n" * 8))
        self.assertEqual(column(run / "predictions/latents/z.csv", "value"), [sun] * 8)
        shares = {
            r["Topic"]: float(r["mean"]) for r in rows(run / "predictions/estimates/theta.csv")
        }
        self.assertAlmostEqual(shares[sun], 8.1 / 8.2, places=2)

    def test_a_new_node_gets_roles(self):
        words = self.table("words", "node,word\na,x\nc,y\n")
        run = self.fit("infsbt", *self.table("links", LINKS), *words)
        self.gtm("predict", run, *self.new("links", "source,target\nd,c\n"), "--out", "found")
        self.assertEqual(column(self.folder / "found/latents/sender.csv", "source"), ["d"])

    def test_a_run_serves_without_its_inputs_but_not_with_a_damaged_state(self):
        run = self.labelled()
        for name in ("tokens.csv", "labels.csv", "model.gtm"):
            (self.folder / name).unlink()
        self.assertEqual(self.score(run, "tokens", "doc,word\nred,a\n")["rows"], 1)
        state = run / "state.cbor"
        state.write_bytes(state.read_bytes()[:-9])
        message = self.gtm("score", run, "--data", "tokens=new.csv", status=1).stderr
        self.assert_message(message, str(state), "damaged")
