"""score's marginal likelihood of new documents and its errors, against enumeration."""

import itertools
import json
import math
import statistics
from collections import Counter

from harness import CommandTest, csv_text, rows

TOPIC_COUNT, ALPHA, BETA = 3, 0.05, 0.1
FITTED_TOKENS = [
    (f"d{index}", word)
    for index, text in enumerate(("aaaaaaab", "bbbbbbba", "cccccc", "aaacc", "bbc", "aaaaaa"))
    for word in text
]


def compute_log_rising(base, count):
    return math.lgamma(base + count) - math.lgamma(base)


def compute_log_marginal(fitted_counts, text):
    """Sums over every way to split the count of each word of `text` among the topics."""
    word_splits = [
        [
            (word, split)
            for split in itertools.product(range(count + 1), repeat=TOPIC_COUNT)
            if sum(split) == count
        ]
        for word, count in Counter(text).items()
    ]
    total = 0
    for splits in itertools.product(*word_splits):
        log_term = sum(math.lgamma(sum(split) + 1) for _, split in splits)
        for topic in range(TOPIC_COUNT):
            added = sum(split[topic] for _, split in splits)
            fitted = sum(fitted_counts[topic, word] for word in "abc")
            log_term += compute_log_rising(ALPHA, added)
            log_term -= compute_log_rising(3 * BETA + fitted, added)
            for word, split in splits:
                log_term += compute_log_rising(BETA + fitted_counts[topic, word], split[topic])
                log_term -= math.lgamma(split[topic] + 1)
        total += math.exp(log_term)
    return math.log(total) - compute_log_rising(TOPIC_COUNT * ALPHA, len(text))


class ScoreTest(CommandTest):
    def fit_topics(self):
        settings = {"K": TOPIC_COUNT, "alpha": ALPHA, "beta": BETA}
        options = [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]
        tokens = self.table("tokens", csv_text("doc,word", FITTED_TOKENS))
        return self.fit("lda", *options, *tokens, warmup=50)

    def write_documents(self, documents):
        tokens = [(name, word) for name, text in documents.items() for word in text]
        return "--data", "tokens=" + self.write("new.csv", csv_text("doc,word", tokens))

    def score_documents(self, run, documents, *options):
        printed = self.gtm("score", run, *self.write_documents(documents), "--json", *options)
        return json.loads(printed.stdout)["tables"][0]

    def test_new_documents_get_their_marginal_likelihood_given_the_state(self):
        run = self.fit_topics()
        counts = Counter((int(r["value"]) - 1, r["word"]) for r in rows(run / "latents/z.csv"))
        texts = ["a" * 12 + "b" * 9, "c" * 3 + "b" * 14, "abc", "b"]
        expected = 10 * sum(compute_log_marginal(counts, text) for text in texts)
        documents = {f"new{index}": text for index, text in enumerate(texts * 10)}
        found = self.score_documents(run, documents, "--states", 1)
        self.assertAlmostEqual(found["log_likelihood"], expected, delta=0.01 * found["rows"])
        # More particles converge to the same value, so the estimator is consistent.
        found = self.score_documents(run, documents, "--states", 1, "--particles", 1000)
        self.assertLess(found["standard_error"], 0.001 * found["rows"])
        self.assertAlmostEqual(found["log_likelihood"], expected, delta=4 * found["standard_error"])

    def test_the_standard_error_is_the_spread_over_seeds(self):
        run = self.fit_topics()
        new_documents = {f"new{index}": "aabbbcab" for index in range(40)}
        for documents, *options in (
            (new_documents, "--states", 1, "--particles", 8),
            ({"d0": "bc", "d3": "bb", "d4": "ac"}, "--states", 200),
        ):
            scores = [
                self.score_documents(run, documents, *options, "--seed", seed) for seed in range(12)
            ]
            spread = statistics.stdev(score["log_likelihood"] for score in scores)
            reported = statistics.mean(score["standard_error"] for score in scores)
            self.assertLess(abs(math.log(reported / spread)), math.log(2))

    def test_members_are_counted_and_the_sampling_error_is_between_cases(self):
        tokens = self.table("tokens", "doc,word\nold,a\nold,a\nother,b\nunused,a\n")
        run = self.fit("lda", "--set", "K=1", "--set", "beta=1", *tokens)
        documents = {"old": "a", "other": "b", "new": "ab"}
        found = self.score_documents(run, documents)
        self.assertEqual(
            (found["plate"], found["fitted_members"], found["new_members"]), ("Doc", 2, 1)
        )
        cases = [(math.log(4 / 6), 1), (math.log(2 / 6), 1), (math.log(4 / 6 * 2 / 7), 2)]
        mean = sum(log for log, _ in cases) / 4
        expected = math.sqrt(3 / 2 * sum((log - count * mean) ** 2 for log, count in cases))
        self.assertAlmostEqual(found["sampling_error"], expected, places=5)
        self.assertAlmostEqual(found["standard_error"], 0, places=5)
        printed = self.gtm("score", run, *self.write_documents(documents)).stdout
        self.assertIn("3 of Doc: 2 in the fit, and 1 new", printed)
        self.assertIn("standard error  0.0000", printed)
        self.assertIn(f"sampling error  {expected:.4f}", printed)

    def test_particles_can_outgrow_an_open_plate(self):
        # Nearly every token opens a topic of its own, where both words are equally likely.
        model = self.model("""
            plate Topic open
            plate Doc, Word
            data tokens(doc: Doc, word: Word)
            pi ~ CRP(Topic, 1e6)
            for k in Topic { phi[k] ~ Dirichlet(Word, 1) }
            for n in tokens {
              z[n] ~ Categorical(pi)
              observe n.word ~ Categorical(phi[z[n]])
            }""")
        run = self.fit(model, *self.table("tokens", "doc,word\nold,a\nold,b\n"))
        found = self.score_documents(run, {"new": "ab" * 20}, "--states", 2, "--particles", 8)
        self.assertAlmostEqual(found["perplexity"], 2, places=2)

    def test_few_allowed_members_of_a_large_plate_are_summed_out(self):
        tokens = [(f"d{index}", "ab"[index % 2]) for index in range(400)] * 5
        authors = [(f"d{index}", f"x{index}") for index in range(400)]
        run = self.fit(
            *("author-topic", "--set", "K=2", "--set", "alpha=0.1", "--set", "beta=1"),
            *self.table("tokens", csv_text("doc,word", tokens)),
            *self.table("authors", csv_text("doc,author", authors)),
            warmup=50,
        )
        fitted = rows(run / "latents/z.csv")
        expected = 0
        for topic in "12":
            members = [row for row in fitted if row["value"] == topic]
            word_probability = (sum(row["word"] == "a" for row in members) + 1) / (len(members) + 2)
            for document in ("d0", "d1"):
                topic_probability = (sum(row["doc"] == document for row in members) + 0.1) / 5.2
                expected += topic_probability * word_probability / 2
        new_authors = self.write("new-authors.csv", "doc,author\nnew,x0\nnew,x1\n")
        options = ("--data", f"authors={new_authors}", "--states", 1)
        found = self.score_documents(run, {"new": "a"}, *options)
        self.assertAlmostEqual(found["log_likelihood"], math.log(expected), places=4)
