"""score and predict for models with `has` or zeros, against hand calculations and enumeration."""

import itertools
import json
import math
import random
from collections import Counter

from harness import CommandTest, column, rows

# Block 1 has a and b, and block 2 has c and d.
BLOCKS = "node,block\na,1\nb,1\nc,2\nd,2\n"
EDGES = "source,target\na,b\nb,a\na,c\nc,d\n"
KNOWN_BLOCKS = """
data blocks(node: Node, block: Block) key(node)
for r in blocks { given block[r.node] = r.block }
"""

BIPARTITE = """
plate Kind = 1
plate User, Film
data saw(user: User, film: Film)
for f in Film { for k in Kind { p[k, f] ~ Beta(1, 1) } }
for u in User { kind[u] ~ Uniform(Kind) }
for u in User { for f in Film { observe has(saw, u, f) ~ Bernoulli(p[kind[u], f]) } }
"""

# Each class allows some topics, and each topic some words.
TIED = """
plate Class = 2
plate Topic = 3
plate Doc, Word
data tokens(doc: Doc, word: Word)
data topics(class: Class, topic: Topic)
data words(topic: Topic, word: Word)
for c in Class { theta[c] ~ Dirichlet(k in Topic, has(topics, c, k)) }
for k in Topic { phi[k] ~ Dirichlet(w in Word, has(words, k, w)) }
for d in Doc { class[d] ~ Uniform(Class) }
for n in tokens {
  z[n] ~ Categorical(theta[class[n.doc]])
  observe n.word ~ Categorical(phi[z[n]])
}
"""

# With one label or author each, the counts are known: x has a a a b, and y has b b.
TOKENS = "doc,word\nred,a\nred,a\nred,a\nred,b\nblue,b\nblue,b\n"


class HeldOutTest(CommandTest):
    def new(self, **tables):
        return [
            argument
            for name, content in tables.items()
            for argument in ("--data", f"{name}={self.write(f'new-{name}.csv', content)}")
        ]

    def scores(self, run, *options, **tables):
        printed = self.gtm("score", run, *self.new(**tables), "--json", *options).stdout
        return {each["table"]: each for each in json.loads(printed)["tables"]}

    def assert_probability(self, score, expected, places=4):
        self.assertAlmostEqual(score["log_likelihood"], math.log(expected), places=places)


class EdgesTest(HeldOutTest):
    def blocks(self, name):
        model = self.model(self.gtm("models", name).stdout + KNOWN_BLOCKS)
        data = (*self.table("edges", EDGES), *self.table("blocks", BLOCKS))
        return self.fit(model, "--set", "K=2", *data)

    def listed(self, run):
        lines = self.gtm("predict", run).stdout.splitlines()[1:]
        return [(line.rsplit(",", 1)[0], round(float(line.split(",")[2]), 4)) for line in lines]

    def test_a_held_out_edge_has_the_chance_of_its_blocks(self):
        # The chances are 3/4 within block 1, 2/6 from it, 1/6 to it and 2/4 within block 2.
        run = self.blocks("sbm")
        found = self.scores(run, edges="source,target\nd,c\nb,d\nb,c\nd,a\nc,c\n")["edges"]
        self.assert_probability(found, 2 / 4 * 2 / 6 * 2 / 6 * 1 / 6)
        self.assertEqual((found["rows"], found["skipped"]), (4, 1))
        self.assertEqual(found["mean_rank"], (3.5 + 6.5 + 6.5 + 10.5) / 4)
        listed = self.listed(run)
        self.assertEqual(listed[:4], [("d,c", 0.5), *((p, 0.3333) for p in ("a,d", "b,c", "b,d"))])
        self.assertEqual([chance for pair, chance in listed[4:]], [0.1667] * 4)

    def test_an_undirected_edge_is_one_pair_in_either_order(self):
        run = self.blocks("sbm-undirected")
        self.assert_probability(self.scores(run, edges="source,target\nb,d\nd,b\n")["edges"], 1 / 9)
        self.assertEqual(self.listed(run), [(pair, 0.3333) for pair in ("a,d", "b,c", "b,d")])

    def test_a_new_node_is_weighed_by_all_its_pairs(self):
        # e links to a and b, and nothing links to e.
        in_1 = (3 / 4 * 4 / 5 * 1 / 6 * 2 / 7) * (4 / 6 * 5 / 7) * (5 / 6 * 6 / 7)
        in_2 = (1 / 6 * 2 / 7) * (4 / 6 * 5 / 7) * (2 / 4 * 3 / 5 * 4 / 6 * 5 / 7)
        run, edges = self.blocks("sbm"), "source,target\ne,a\ne,b\n"
        found = self.scores(run, edges=edges + "d,c\n")
        self.assert_probability(found["Node"], (in_1 + in_2) / 2)
        self.assert_probability(found["edges"], 2 / 4)
        self.assertEqual((found["edges"]["rows"], found["edges"]["skipped"]), (1, 0))
        self.gtm("predict", run, *self.new(edges=edges))
        (block,) = rows(run / "predictions/latents/block.csv")
        self.assertEqual((block["Node"], block["value"]), ("e", "2" if in_2 > in_1 else "1"))
        self.assertAlmostEqual(float(block["probability"]), max(in_1, in_2) / (in_1 + in_2), 4)

    def test_new_nodes_of_a_network_that_is_counted_by_blocks(self):
        draw, nodes = random.Random(1), [str(i) for i in range(150)]
        fitted = {(i, j) for i in nodes for j in draw.sample(nodes[int(i) % 2 :: 2], 9) if i != j}
        added = {("x", "0"), ("x", "2"), ("4", "x"), ("y", "1"), ("y", "0")}

        def lines(edges):
            return "source,target\n" + "".join(f"{i},{j}\n" for i, j in sorted(edges))

        def log_marginal(blocks, is_directed):
            edges, counts = fitted | added, Counter()
            for (i, g), (j, h) in itertools.permutations(blocks.items(), 2):
                if is_directed:
                    counts[g, h, (i, j) in edges] += 1
                elif i < j:
                    counts[min(g, h), max(g, h), (i, j) in edges or (j, i) in edges] += 1
            cells = ((counts[g, h, 0], counts[g, h, 1]) for g, h in {key[:2] for key in counts})
            return -sum(math.log((a + b + 1) * math.comb(a + b, a)) for a, b in cells)

        for model, *size in (("sbm", "--set", "K=2"), ("sbm-undirected", "--set", "K=2"), ("irm",)):
            with self.subTest(model):
                run = self.fit(model, *size, *self.table("edges", lines(fitted)), warmup=60)
                blocks = {row["Node"]: row["value"] for row in rows(run / "latents/block.csv")}
                sizes = Counter(blocks.values())
                prior = sizes + Counter(["new"] if model == "irm" else ["1", "2"])
                is_directed, expected = model != "sbm-undirected", 1
                before = log_marginal(blocks, is_directed)
                for node in "xy":
                    expected *= sum(
                        weight
                        / prior.total()
                        * math.exp(log_marginal(blocks | {node: k}, is_directed) - before)
                        for k, weight in prior.items()
                    )
                found = self.scores(run, "--states", 1, edges=lines(added))
                self.assert_probability(found["Node"], expected, places=3)

    def test_links_between_two_kinds_of_node(self):
        run = self.fit(self.model(BIPARTITE), *self.table("saw", "user,film\na,x\nb,x\nc,y\n"))
        self.assertEqual(self.listed(run), [("c,x", 0.6), ("a,y", 0.4), ("b,y", 0.4)])
        found = self.scores(run, saw="user,film\nc,x\n")["saw"]
        self.assertEqual((found["mean_rank"], found["pairs"]), (2, 6))

    def test_an_edge_with_a_weight_has_both_chances(self):
        model = self.model("""
            plate Node
            data edges(source: Node, target: Node, weight: int)
            p ~ Beta(1, 1)
            rate ~ Gamma(2, 1)
            for i in Node { for j in Node { observe has(edges, i, j, _) ~ Bernoulli(p) } }
            for e in edges { observe e.weight ~ Poisson(rate) }
        """)
        run = self.fit(model, *self.table("edges", "source,target,weight\na,b,2\nb,c,1\nc,a,0\n"))
        found = self.scores(run, edges="source,target,weight\nb,a,1\n")
        self.assert_probability(found["edges"], 4 / 11 * (4 / 5) ** 5)

    def test_a_new_document_whose_links_are_not_given_is_not_taken_to_have_none(self):
        model = self.model("""
            plate Kind = 2
            plate Doc, Word
            data tokens(doc: Doc, word: Word)
            data cites(source: Doc, target: Doc)
            phi ~ Dirichlet(Word, 1)
            for k in Kind { p[k] ~ Beta(1 + 50 * (k == 1), 1) }
            for d in Doc { kind[d] ~ Uniform(Kind) }
            for n in tokens { observe n.word ~ Categorical(phi) }
            for d in Doc { for e in Doc { observe has(cites, d, e) ~ Bernoulli(p[kind[d]]) } }
        """)
        cites = self.table("cites", "source,target\nred,blue\n")
        run, tokens = self.fit(model, *self.table("tokens", TOKENS), *cites), "doc,word\nnew,a\n"
        self.assertEqual(list(self.scores(run, tokens=tokens)), ["tokens"])
        self.gtm("predict", run, *self.new(tokens=tokens))
        self.assertEqual(column(run / "predictions/latents/kind.csv", "probability"), ["0.5"])

    def test_a_row_that_changes_what_has_finds_of_a_number_is_refused(self):
        model = self.model("""
            plate Item
            data stars(item: Item, count: int)
            p ~ Beta(1, 1)
            for i in Item { observe has(stars, i, 5) ~ Bernoulli(p) }
        """)
        run = self.fit(model, *self.table("stars", "item,count\na,5\nb,1\n"))
        self.assert_probability(self.scores(run, stars="item,count\nc,5\n")["Item"], 1 / 2)
        message = self.gtm("score", run, *self.new(stars="item,count\nb,5\n"), status=1).stderr
        self.assert_message(message, "new-stars.csv:2:", "fit again")

    def test_a_latent_that_was_fitted_to_a_pairs_having_no_edge_is_refused(self):
        model = self.model("""
            plate Kind = 2
            plate Node
            data edges(source: Node, target: Node)
            for k in Kind { p[k] ~ Beta(1, 1) }
            for i in Node { for j in Node {
              z[i, j] ~ Uniform(Kind)
              observe has(edges, i, j) ~ Bernoulli(p[z[i, j]])
            } }
        """)
        message = self.gtm("predict", self.fit(model, *self.table("edges", EDGES)), status=1).stderr
        self.assert_message(message, "model.gtm:8:", "`bool` column")


class OptionsTest(HeldOutTest):
    def labelled(self):
        data = (*self.table("tokens", TOKENS), *self.table("labels", "doc,label\nred,x\nblue,y\n"))
        return self.fit("labelled-lda", "--set", "beta=1", *data)

    def test_a_new_document_uses_its_labels_or_else_all(self):
        run, tokens = self.labelled(), "doc,word\nnew,a\n"
        for labels, expected in (("new,y\n", 1 / 4), ("red,x\nnew,x\n", 4 / 6), ("", 11 / 24)):
            found = self.scores(run, tokens=tokens, labels="doc,label\n" + labels)
            self.assert_probability(found["tokens"], expected)
        done = self.gtm("predict", run, *self.new(tokens=tokens))
        self.assertIn("1 new member of Doc with no row, so any label is allowed", done.stderr)
        (z,) = rows(run / "predictions/latents/z.csv")
        self.assertEqual(z["value"], "x")
        self.assertAlmostEqual(float(z["probability"]), 8 / 11, places=4)
        self.gtm(
            "predict", run, *self.new(tokens=tokens, labels="doc,label\nnew,y\n"), "--out", "y"
        )
        shares = [float(mean) for mean in column(self.folder / "y/estimates/theta.csv", "mean")]
        self.assertEqual([round(share, 9) for share in shares], [0, 1])

    def test_a_fitted_document_keeps_its_labels(self):
        run, tokens = self.labelled(), "doc,word\nblue,a\n"
        self.assert_probability(self.scores(run, tokens=tokens)["tokens"], 1 / 4)
        new = self.new(tokens=tokens, labels="doc,label\nblue,y\nblue,x\n")
        message = self.gtm("score", run, *new, status=1).stderr
        self.assert_message(message, "new-labels.csv:3:", "fit again")

    def test_a_new_document_uses_its_authors_or_else_all_in_any_order_of_tables(self):
        model = self.model("""
            plate Doc, Author, Word
            data tokens(doc: Doc, word: Word)
            data authors(doc: Doc, author: Author)
            for a in Author { phi[a] ~ Dirichlet(Word, 1) }
            for r in authors { count byline[r.doc, r.author] }
            for n in tokens {
              author[n] ~ Empirical(byline[n.doc], 0)
              observe n.word ~ Categorical(phi[author[n]])
            }
        """)
        authors = self.table("authors", "doc,author\nred,x\nblue,y\n")
        run, tokens = self.fit(model, *self.table("tokens", TOKENS), *authors), "doc,word\nnew,a\n"
        found = self.scores(run, tokens=tokens, authors="doc,author\nnew,y\n")
        self.assert_probability(found["tokens"], 1 / 4)
        self.assert_probability(self.scores(run, tokens=tokens)["tokens"], 11 / 24)

    def test_a_table_of_seeds_that_starts_with_the_word_does_not_open_the_vocabulary(self):
        text = self.gtm("models", "seeded-lda").stdout.replace("seeds, k, w", "seeds, w, k")
        model = self.model(text.replace("topic: Topic, word: Word", "word: Word, topic: Topic"))
        data = (*self.table("tokens", TOKENS), *self.table("seeds", "word,topic\na,1\n"))
        run = self.fit(model, *data)
        self.gtm("predict", run, *self.new(tokens="doc,word\nnew,a\nnew,zebra\n"))
        self.assertEqual(column(run / "predictions/latents/z.csv", "word"), ["a"])

    def test_a_held_out_answer_does_not_make_itself_possible(self):
        answers = "person,question,answer\na,q,yes\nb,q,yes\nc,q,no\na,r,low\nb,r,high\n"
        run = self.fit("latent-class", "--set", "K=1", *self.table("answers", answers))
        held_out = "person,question,answer\nd,q,yes\ne,q,low\nc,r,low\nd,s,no\n"
        found = self.scores(run, answers=held_out)["answers"]
        self.assert_probability(found, 3 / 5 * 2 / 4)
        self.assertEqual((found["rows"], found["skipped"]), (2, 2))

    def test_variables_that_zeros_tie_are_summed_out_together(self):
        # The fitted token can only have topic 1, and so class 1.
        run = self.fit(
            self.model(TIED),
            *self.table("tokens", "doc,word\nold,a\n"),
            *self.table("topics", "class,topic\n1,1\n1,2\n2,2\n2,3\n"),
            *self.table("words", "topic,word\n1,a\n1,b\n2,b\n3,b\n3,c\n"),
        )
        in_1, in_2 = 2 / 3 * 1 / 3 + 1 / 3, 1 / 2 + 1 / 2 * 1 / 2
        for word, expected in (("a", 2 / 9), ("b", (in_1 + in_2) / 2), ("c", 1 / 8)):
            found = self.scores(run, tokens=f"doc,word\nnew,{word}\n")
            self.assert_probability(found["tokens"], expected)
        found = self.gtm("score", run, *self.new(tokens="doc,word\nold,c\n")).stdout
        self.assertIn("log-likelihood  -inf", found)


class RuledOutLinksTest(HeldOutTest):
    """Only b and c can be targets, with chances 4/7 and 3/7. Sources have 3, 2, 1 and 3 in 9."""

    def runs_of_each_kind(self):
        links = self.table("links", "source,target\na,b\na,c\nd,b\nb,c\nd,b\n")
        targets = self.table("targets", "node\nb\nc\n")
        for allowed in ("has(links, _, v)", "has(targets, v)"):
            model = self.model(f"""
                plate Node
                data links(source: Node, target: Node)
                data targets(node: Node)
                p ~ Dirichlet(Node, 1)
                q ~ Dirichlet(v in Node, {allowed})
                for l in links {{
                  observe l.source ~ Categorical(p)
                  observe l.target ~ Categorical(q)
                }}""")
            yield self.fit(model, *links, *targets)

    def test_pairs_that_cannot_be_linked_are_not_listed_and_rank_last(self):
        for run in self.runs_of_each_kind():
            listed = self.gtm("predict", run).stdout.splitlines()[1:]
            self.assertEqual(listed, [f"d,c,{3 / 9 * 3 / 7:.6g}", f"c,b,{1 / 9 * 4 / 7:.6g}"])
            found = self.scores(run, links="source,target\nd,c\n")["links"]
            self.assert_probability(found, 3 / 9 * 3 / 7)
            # Both a,b and d,b are likelier, and a,c ties.
            self.assertEqual(found["mean_rank"], 3.5)

    def test_a_table_of_which_nothing_is_observed_has_no_missing_links(self):
        model = self.model("""
            plate Node
            data links(source: Node, target: Node)
            for l in links { kind[l] ~ Uniform(Node) }""")
        run = self.fit(model, *self.table("links", EDGES))
        self.assertIn("no table of links", self.gtm("predict", run, status=2).stderr)


class PairsTest(HeldOutTest):
    def test_a_word_that_joins_many_pairs_is_close_to_their_sum(self):
        # So strong a prior leaves the pairs independent, with all 30 topics alike but the first.
        text = self.gtm("models", "biterm").stdout.replace(
            "Dirichlet(Word, beta)", "Dirichlet(w in Word, 1e6 + 1e9 * has(seeds, k, w))"
        )
        model = self.model(
            text.replace("data tokens", "data seeds(k: Topic, w: Word)\ndata tokens")
        )
        words = "abcdefghij"
        tokens = self.table("tokens", "doc,word\n" + "".join(f"{w},{w}\n" for w in words))
        seeds = self.table("seeds", "k,w\n1,a\n")
        run = self.fit(model, "--set", "K=30", "--set", "alpha=1e6", *tokens, *seeds)
        pair = ((1001 / 1010) ** 2 + 29 / 100) / 30
        pairs = math.comb(7, 2)
        found = self.scores(run, "--states", 1, tokens="doc,word\n" + "new,a\n" * 7)
        self.assert_probability(found["tokens"], pair**pairs, places=2)
