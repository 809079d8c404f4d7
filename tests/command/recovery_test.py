"""Each model of the catalogue finds a planted structure, with the default warm-up and priors."""

import json
import random
from collections import Counter

from harness import CommandTest, column, rows

# Few enough words in a topic that each word nearly names it.
TOPICS = {"K": 4, "beta": 0.01}
CORPUS = {"Doc": 80, "Word": 1000, "tokens": 3200}


def options(flag, values):
    return [part for name, value in values.items() for part in (flag, f"{name}={value}")]


def lines(header, cells):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in cells)


class RecoveryTest(CommandTest):
    def fit_to(self, model, tables, **settings):
        self.gtm("fit", model, *tables, *options("--set", settings), "--sweeps", 20, "--out", "run")
        return self.folder / "run"

    def simulated(self, model, sizes, **settings):
        """Simulates with these settings, fits with only K among them, and gives the run."""
        made = ("--out", "made", *options("--size", sizes), *options("--set", settings))
        self.gtm("simulate", model, *made)
        tables = {path.stem: path for path in (self.folder / "made").glob("*.csv")}
        known = {name: value for name, value in settings.items() if name == "K"}
        return self.fit_to(model, options("--data", tables), **known)

    def assert_found(self, latent, least, truth="made"):
        found = json.loads(self.gtm("compare", "run", truth, "--var", latent, "--json").stdout)
        self.assertGreater(found["nmi"], least)

    def assert_named(self, latent, index, least):
        """Where the data name the members, the very names must be right."""
        truth, found = (
            rows(self.folder / f"{at}/{latent}.csv") for at in ("made/truth", "run/latents")
        )
        if index:
            true_of = {row[index]: row for row in truth}
            truth = [true_of[row[index]] for row in found]
        right = sum(a["value"] == b["value"] for a, b in zip(truth, found, strict=True))
        self.assertGreater(right / len(found), least)

    def assert_clusters(self, latent, count):
        """So many hold all but a stray or two."""
        sizes = Counter(column(self.folder / f"run/latents/{latent}.csv", "value")).values()
        self.assertEqual(sum(size > 2 for size in sizes), count)


class TextTest(RecoveryTest):
    def test_author_topic(self):
        self.simulated("author-topic", CORPUS | {"Author": 20}, **TOPICS, alpha=0.2)
        self.assert_found("z", 0.75)
        # A coin between a document's two authors would get about half.
        self.assert_named("author", None, 0.65)

    def test_author_recipient_topic(self):
        sizes = {"Message": 120, "Author": 3, "Recipient": 6, "Word": 1000, "tokens": 3600}
        self.simulated("author-recipient-topic", sizes, **TOPICS)
        self.assert_found("z", 0.85)
        self.assert_named("recipient", None, 0.7)

    def test_labelled_lda(self):
        self.simulated("labelled-lda", CORPUS | {"Label": 8}, alpha=2)
        self.assert_named("z", None, 0.95)

    def test_seeded_lda(self):
        self.simulated("seeded-lda", CORPUS, **TOPICS, mu=3)
        self.assert_named("z", None, 0.95)

    def test_naive_bayes(self):
        sizes = {"Doc": 200, "Class": 4, "Word": 200, "tokens": 3000, "labels": 20}
        self.simulated("naive-bayes", sizes, alpha=50)
        self.assert_named("class", "Doc", 0.95)

    def test_biterm(self):
        draw = random.Random(1)
        tokens = [(d, f"{d % 4}-{draw.randrange(15)}") for d in range(200) for _ in range(4)]
        run = self.fit_to("biterm", self.table("tokens", lines("doc,word", tokens)), K=4)
        # Each document has six pairs.
        self.write("truth.csv", lines("z", ([pair // 6 % 4] for pair in range(1200))))
        self.assertEqual(len(rows(run / "latents/z.csv")), 1200)
        self.assert_found("z", 0.95, "truth.csv")

    def test_pachinko(self):
        gamma = [0.5 if topic // 4 == own else 0.01 for own in range(4) for topic in range(16)]
        sizes = options("--size", {"Doc": 500, "Word": 2000, "tokens": 30_000})
        shape = options("--set", {"S": 4, "K": 16, "gamma": gamma})
        self.gtm("simulate", "pachinko", *sizes, *shape, "--out", "made")
        self.fit_to("pachinko", ("--data", "tokens=made/tokens.csv"), S=4, K=16)
        self.assert_found("z", 0.75)
        # Gibbs sampling alone stays below 0.2.
        self.assert_found("super", 0.55)

    def test_correspondence_lda(self):
        self.simulated("correspondence-lda", CORPUS | {"Tag": 300, "tags": 400}, **TOPICS)
        self.assert_found("z", 0.85)
        self.assert_found("y", 0.85)

    def test_block_lda(self):
        sizes = CORPUS | {"Entity": 400, "mentions": 1600, "links": 600}
        self.simulated("block-lda", sizes, **TOPICS, gamma=0.02, alpha_links=0.5)
        for latent in ("z", "y", "sender", "receiver"):
            self.assert_found(latent, 0.7)

    def test_dp_words(self):
        draw = random.Random(1)
        topics = [draw.sample(range(500), 40) for _ in range(16)]
        tokens = [(d, draw.choice(topics[d % 16])) for d in range(320) for _ in range(15)]
        self.fit_to("dp-words", self.table("tokens", lines("doc,word", tokens)))
        self.write("truth.csv", lines("Doc,topic", ((d, d % 16) for d in range(320))))
        self.assert_found("topic", 0.98, "truth.csv")
        self.assert_clusters("topic", 16)


class NetworkTest(RecoveryTest):
    def assert_blocks_found(self, model, blocks, **settings):
        """Each node has eight edges into its own block of 100, and two to anywhere."""
        draw, nodes = random.Random(2), 100 * blocks
        edges = [(i, draw.randrange(100) * blocks + i % blocks) for i in list(range(nodes)) * 8]
        edges += [(i, draw.randrange(nodes)) for i in list(range(nodes)) * 2]
        self.fit_to(model, self.table("edges", lines("source,target", edges)), **settings)
        self.write("truth.csv", lines("Node,block", ((i, i % blocks) for i in range(nodes))))
        self.assert_found("block", 0.98, "truth.csv")
        self.assert_clusters("block", blocks)

    def test_sbm(self):
        self.assert_blocks_found("sbm", 10, K=10)

    def test_sbm_undirected(self):
        self.assert_blocks_found("sbm-undirected", 6, K=6)

    def test_irm(self):
        self.assert_blocks_found("irm", 6)


class TableTest(RecoveryTest):
    def test_dp_gaussians(self):
        draw = random.Random(1)
        means = [[draw.gauss(0, 1) for _ in range(8)] for _ in range(14)]
        values = [(i, f, draw.gauss(means[i % 14][f], 0.25)) for i in range(280) for f in range(8)]
        self.fit_to("dp-gaussians", self.table("values", lines("item,feature,value", values)))
        self.write("truth.csv", lines("Item,cluster", ((i, i % 14) for i in range(280))))
        self.assert_found("cluster", 0.98, "truth.csv")
        self.assert_clusters("cluster", 14)

    def test_latent_class(self):
        sizes = {"Person": 300, "Question": 12, "Answer": 8}
        run = self.simulated("latent-class", sizes, K=3, alpha=50, beta=0.2)
        self.assert_found("class", 0.95)
        given = {(row["question"], row["answer"]) for row in rows(self.folder / "made/answers.csv")}
        self.assertLess(len(given), 12 * 8)
        totals = Counter()
        for row in rows(run / "estimates/phi.csv"):
            self.assertEqual(float(row["mean"]) > 0, (row["Question"], row["Answer"]) in given)
            totals[row["Class"], row["Question"]] += float(row["mean"])
        self.assertEqual({round(total, 9) for total in totals.values()}, {1})

    def test_dawid_skene_beats_a_vote(self):
        # Three raters are nearly always right, and four nearly always say the first label.
        draw = random.Random(1)
        ratings = [
            (i, r, draw.randrange(3) if draw.random() < 0.15 else i % 3 if r < 3 else 0)
            for i in range(300)
            for r in range(7)
        ]
        self.fit_to("dawid-skene", self.table("ratings", lines("item,rater,label", ratings)))
        self.write("made/truth/truth.csv", lines("Item,value", ((i, i % 3) for i in range(300))))
        self.assert_named("truth", "Item", 0.88)
