"""What `gtm show` says of topics and their members."""

import math

from coins import posterior
from harness import CommandTest, column


class CoherenceTest(CommandTest):
    def test_a_hand_calculation(self):
        documents = ["a b c d e", "a b c d e f g h i", "f g h i", "j", "y z"]
        tokens = [f"d{i},{word}" for i, text in enumerate(documents) for word in text.split()]
        tokens = "\n".join(["doc,word", *tokens, "d3,j"])
        run = self.fit("lda", "--set", "K=1", *self.table("tokens", tokens))
        # Of 45 pairs, 10 + 6 always go together, 20 share one of their two documents of five, and
        # the 9 with j never meet.
        expected = (16 + 20 * math.log((1 / 5) / (2 / 5) ** 2) / math.log(5) - 9) / 45
        (found,) = posterior(run)["coherence"]
        self.assertEqual((found["parameter"], found["document"]), ("phi", "Doc"))
        self.assertAlmostEqual(found["mean"], expected)
        self.assertAlmostEqual(float(column(run / found["file"], "npmi")[0]), expected)
        self.assertIn(f"has mean {expected:.3f}", self.gtm("show", run).stdout)


class ShowTest(CommandTest):
    def test_members_near_zero_are_shown_with_their_probabilities(self):
        words = ["common"] * 500 + [f"w{i}" for i in range(12) for _ in range(i + 1)]
        tokens = "doc,word\n" + "".join(f"d,{word}\n" for word in words)
        run = self.fit("lda", "--set", "K=1", *self.table("tokens", tokens))
        self.assertIn("common (0.86), w11 (0.021)", self.gtm("show", run).stdout)

    def test_members_are_shown_with_their_attributes(self):
        tokens = self.table("tokens", "doc,word\nSmith,tax\nJones,tax\n")
        labels = "Doc=" + self.write("people.csv", f"doc,party\nSmith,R\nJones,{'D' * 99}\n")
        options = ("--labels", labels, "--columns", "Doc=doc,party", "--keep-draws", 2)
        run = self.fit("unigrams", "--set", "K=1", *tokens, *options)
        self.assertRegex(self.gtm("show", run).stdout, r"Smith \(R\),\s+Jones \(D{64}…\)")

    def test_phrases_with_commas_stay_apart(self):
        tokens = self.table("tokens", 'doc,word\nd,"war, civil"\nd,"war, civil"\nd,tax\n')
        run = self.fit("lda", "--set", "K=1", *tokens)
        self.assertIn("war, civil (0.67); tax (0.33)", self.gtm("show", run).stdout)

    def test_labels_cannot_steer_the_terminal(self):
        hostile = "\x1b\x07\x9b\x9d\u202e\u2066"
        tokens = "doc,word\n" + "".join(f"d{c}1,w{c}2J\n" for c in hostile)
        run = self.fit("lda", "--set", "K=1", *self.table("tokens", tokens))
        shown = self.gtm("show", run).stdout
        self.assertIn("2J", shown)
        self.assertFalse(set(hostile) & set(shown))
