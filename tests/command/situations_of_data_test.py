"""Data that broke similar tools. Related cases are in the tests of input, text and predict."""

import json
import math

from harness import (
    COIN,
    LDA,
    CommandTest,
    column,
    last_log_joint,
    manifest,
    results,
    rows,
)

VOTES = "event,entity,choice\ne1,ann,yes\ne1,bob,no\ne1,cy,{}\ne2,ann,no\ne2,cy,yes\n"
KINDS = "Doc,kind\nd1,{}\nd2,b\nd3,a\n"
MIXTURE = """
plate Kind = 2
plate Doc, Word
data tokens(doc: Doc, word: Word)
for k in Kind { phi[k] ~ Dirichlet(Word, 1) }
for d in Doc { kind[d] ~ Uniform(Kind) }
for n in tokens { observe n.word ~ Categorical(phi[kind[n.doc]]) }
"""


class ShortDocumentsTest(CommandTest):
    def test_each_keeps_its_id_and_its_row_in_every_form(self):
        self.write("folder/1.txt", "")
        self.write("folder/2.txt", "cat")
        self.write("folder/3.txt", "of the")
        self.write("folder/4.txt", "cat dog")
        forms = {
            "--text": "doc,text\n1,\n2,cat\n3,of the\n4,cat dog\n",
            "--lines": "\ncat\nof the\ncat dog\n",
            "--data": "doc,word\n1,\n2,cat\n3,\n4,cat\n4,dog\n",
            "--counts": "doc,word,count\n1,cat,0\n2,cat,1\n3,dog,0\n4,cat,1\n4,dog,1\n",
            "--wide": "doc,cat,dog\n1,0,0\n2,1,0\n3,0,0\n4,1,1\n",
        }
        model = self.model(MIXTURE)
        expected = self.fit(model, "--text", "tokens=folder")
        kinds = rows(expected / "latents/kind.csv")
        self.assertEqual([row["Doc"] for row in kinds], list("1234"))
        self.assertEqual([kinds[0]["probability"], kinds[2]["probability"]], ["0.5", "0.5"])
        for option, content in forms.items():
            with self.subTest(option):
                run = self.fit(model, *self.table("tokens", content, option))
                self.assertEqual(results(run), results(expected))


class TextTest(CommandTest):
    def test_mixed_scripts_are_split_and_what_is_dropped_is_counted(self):
        text = self.table(
            "tokens", "doc,text\nd,東京の大学で猫を研究。 ΔΝΑ the Straße! ☃\n", "--text"
        )
        done = self.gtm("fit", *LDA, *text, "--warmup", 0, "--sweeps", 1, "--out", "run")
        self.assertEqual(
            column(self.folder / "run/latents/z.csv", "word"),
            ["東京", "の", "大学", "で", "猫", "を", "研究", "δνα", "strasse"],
        )
        self.assertIn("1 stop word dropped", done.stderr)
        self.assertIn("3 punctuation marks or symbols dropped", done.stderr)

    def test_words_like_numbers_and_missing_values_are_words(self):
        words = ["true", "null", "nan", "007", "2048", "1000000000"]
        run = self.fit(*LDA, *self.table("tokens", "\n".join(words), "--lines"))
        self.assertEqual(column(run / "latents/z.csv", "word"), words)


class AmbiguityTest(CommandTest):
    def votes(self, content):
        return "blockstructures", *self.table("votes", content)

    def test_na_among_the_votes(self):
        without = results(self.fit(*self.votes(VOTES.replace("e1,cy,{}\n", ""))))
        third = results(self.fit(*self.votes(VOTES.format("absent"))))
        votes = self.votes(VOTES.format("NA"))
        self.assert_message(
            self.refused(*votes), "votes.csv:4:", '"NA"', "--missing NA", "--not-missing choice=NA"
        )
        self.assertEqual(results(self.fit(*votes, "--missing", "NA")), without)
        self.assertEqual(results(self.fit(*votes, "--not-missing", "choice=NA")), third)
        self.assertNotEqual(without, third)

    def test_namibia_is_not_lost_with_the_missing_votes(self):
        votes = (*self.votes(VOTES.format("NA").replace("bob", "NA")), "--missing", "NA")
        self.assert_message(
            self.refused(*votes), "votes.csv:3:", "Namibia", "--not-missing entity=NA"
        )
        printed = self.gtm("check", *votes, "--not-missing", "entity=NA").stdout
        self.assertIn("Entity: 3 members (ann, NA, cy)", printed)
        self.assertIn("1 row skipped for a missing `choice`, the first on line 4", printed)

    def test_spellings_of_one_vote(self):
        same = results(self.fit(*self.votes(VOTES.format("yes"))))
        third = results(self.fit(*self.votes(VOTES.format("absent"))))
        votes = self.votes(VOTES.format("Yes"))
        self.assert_message(
            self.refused(*votes), "votes.csv:4:", '"yes" and "Yes"', "--spellings merge", "keep"
        )
        self.assertEqual(results(self.fit(*votes, "--spellings", "merge")), same)
        self.assertEqual(results(self.fit(*votes, "--spellings", "keep")), third)
        numbers = self.votes(VOTES.format("1.0").replace("yes", "1"))
        self.assert_message(self.refused(*numbers), "votes.csv:4:", '"1" and "1.0"')

    def test_case_counts_among_words_and_gets_a_note_among_ids(self):
        tokens = self.table("tokens", "doc,word\nd,Apple\nd,apple\nD,nan\n")
        printed = self.gtm("check", *LDA, *tokens).stdout
        self.assertIn("Word: 3 members (Apple, apple, nan)", printed)
        self.assertEqual(printed.count("note:"), 1)
        self.assertIn('note: `Doc` has both "d" and "D"', printed)

    def test_known_labels_for_compare(self):
        run = self.fit(self.model(MIXTURE), *self.table("tokens", "doc,word\nd1,a\nd2,b\nd3,a\n"))

        def compare(first, *options, status=0):
            name = self.write("kinds.csv", KINDS.format(first))
            return self.gtm("compare", run, name, "--json", *options, status=status)

        self.assert_message(compare("NA", status=1).stderr, "kinds.csv:2:", "--missing NA")
        self.assertEqual(json.loads(compare("NA", "--missing", "NA").stdout)["unlabelled"], 1)
        self.assert_message(compare("A", status=1).stderr, "kinds.csv:4:", "--spellings merge")
        self.assertEqual(compare("A", "--spellings", "merge").stdout, compare("a").stdout)


class SizesTest(CommandTest):
    def test_counts_past_the_limit_are_refused_with_their_sum(self):
        # If the first row were repeated before the last is read, it would take 16 GB.
        counts = "doc,word,count\nd,a,2000000000\nd,b,2000000000\nd,c,5\n"
        message = self.refused(*LDA, *self.table("tokens", counts, "--counts"))
        self.assert_message(message, "tokens.csv:3:", "4,000,000,005 rows", "2,147,483,647")

    def test_a_prior_of_zero_in_the_model(self):
        model = self.model(COIN.replace("a = 2", "a = 0"))
        message = self.refused(model, *self.table("tosses", "heads\n1\n"))
        self.assert_message(message, "model.gtm:5:", "> 0", "is 0")


class PredictionTest(CommandTest):
    def test_unseen_words_are_named_and_a_document_of_them_gets_the_prior(self):
        prior = ("--set", "alpha=[1,3]")
        run = self.fit(*LDA, *prior, *self.table("tokens", "doc,text\nd,cat dog\n", "--text"))
        self.write("new.csv", "doc,text\nsome,cat zebra\nall,zebra yak\n")
        done = self.gtm("predict", run, "--text", "tokens=new.csv")
        self.assertIn("Word: 2 labels that the fit never saw (zebra, yak)", done.stderr)
        self.assertIn("tokens: 1 row, and 3 skipped", done.stderr)
        theta = rows(run / "predictions/estimates/theta.csv")
        for row, share in zip(theta[2:], [0.25, 0.75], strict=True):
            self.assertEqual(row["Doc"], "all")
            self.assertAlmostEqual(float(row["mean"]), share)

    def test_the_work_for_a_new_document_is_the_same_after_a_larger_fit(self):
        self.write("new.csv", "doc,word\nnew,w0\nnew,w1\nnew,w2\n")
        for size in (3, 3000):
            tokens = "doc,word\n" + "".join(f"d{i},w{i}\n" for i in range(size))
            run = self.fit(*LDA, *self.table("tokens", tokens), sweeps=1)
            self.gtm("predict", run, "--data", "tokens=new.csv", "--sweeps", 10)
            steps = manifest(run / "predictions")["steps"]
            # One document is looked at, and each sweep draws three topics and reads two shares.
            self.assertEqual(steps, 1 + 10 * (3 + 2))


class LikelihoodTest(CommandTest):
    def test_printed_figures_are_defined_and_match_three_tokens_by_hand(self):
        tokens = self.table("tokens", "doc,word\nd,a\nd,a\nd,b\n")
        run = self.fit("lda", "--set", "K=1", "--set", "beta=1", *tokens)
        joint = math.log(1 / 2 * 2 / 3 * 1 / 4)
        self.assertAlmostEqual(last_log_joint(run), joint)
        self.assertIn(
            f"log joint while sampling: {joint:.2f} (log p of observations and latents",
            self.gtm("show", run).stdout,
        )
        self.write("new.csv", "doc,word\nn,a\nn,b\nn,a\n")
        printed = self.gtm("score", run, "--data", "tokens=new.csv").stdout
        held_out = math.log(3 / 5 * 2 / 6 * 4 / 7)
        self.assertIn(f"log-likelihood  {held_out:.4f}", printed)
        self.assertIn(f"perplexity      {math.exp(-held_out / 3):.4f}", printed)
        self.assertIn("The log-likelihood sums log p(what a row observes |", printed)
        self.assertIn("Perplexity is exp(-log-likelihood / rows)", printed)
