"""simulate and compare."""

import itertools
import json
import math
import statistics

from harness import CommandTest, column, rows

KNOWN = """
plate Kind = 3
plate Item
data items(item: Item, kind: Kind)
for n in items {
  z[n] ~ Uniform(Kind)
  given z[n] = n.kind
}
"""


class SimulateTest(CommandTest):
    def simulate(self, model, *options):
        self.gtm("simulate", model, *options, "--out", "made", "--force")
        return self.folder / "made"

    def test_each_family_draws_from_its_prior_predictive(self):
        model = self.model("""
            plate Kind = 2
            data rows(kind: Kind, flag: bool, events: int, hits: int, x: real)
            for n in rows {
              shares[n] ~ Dirichlet(Kind, [1, 3])
              chance[n] ~ Beta(2, 6)
              skill[n] ~ Beta(3, 1)
              rate[n] ~ Gamma(6, 2)
              level[n] ~ NormalInverseGamma(40, 1, 5, 8)
              observe n.kind ~ Categorical(shares[n])
              observe n.flag ~ Bernoulli(chance[n])
              observe n.hits ~ Binomial(8, skill[n])
              observe n.events ~ Poisson(rate[n])
              observe n.x ~ Normal(level[n])
            }
        """)
        table = self.simulate(model, "--size", "rows=4000") / "rows.csv"
        self.assertAlmostEqual(column(table, "kind").count("2") / 4000, 0.75, delta=0.025)
        self.assertAlmostEqual(column(table, "flag").count("true") / 4000, 0.25, delta=0.025)
        for name, mean, variance in (("hits", 6, 3.6), ("events", 3, 4.5), ("x", 40, 4)):
            values = [float(value) for value in column(table, name)]
            self.assertAlmostEqual(statistics.mean(values), mean, delta=0.12)
            self.assertAlmostEqual(statistics.variance(values), variance, delta=0.45)

    def test_a_restaurant_opens_as_many_tables_as_it_should(self):
        model = self.model("""
            plate Table open
            plate Guest
            data guests(guest: Guest)
            pi ~ CRP(Table, 100)
            for g in Guest { seat[g] ~ Categorical(pi) }
        """)
        seats = column(self.simulate(model, "--size", "Guest=600") / "truth/seat.csv", "value")
        self.assertAlmostEqual(len(set(seats)), sum(100 / (100 + i) for i in range(600)), delta=35)

    def test_words_take_only_roles_that_links_use(self):
        made = self.simulate("infsbt", "--set", "eta=2", "--size", "links=30")
        used = {
            r["value"] for end in ("sender", "receiver") for r in rows(made / f"truth/{end}.csv")
        }
        self.assertEqual(set(column(made / "truth/role.csv", "value")), used)

    def test_a_chain_of_states_follows_its_own_transitions(self):
        made = self.simulate("hmm", "--set", "alpha=1e-9", "--size", "Sentence=1")
        states = column(made / "truth/z.csv", "value")
        self.assertEqual(len(set(itertools.pairwise(states))), len(set(states[:-1])))

    def test_a_fit_recovers_what_was_simulated(self):
        for model, latent in (("unigrams", "topic"), ("lda", "z")):
            with self.subTest(model):
                made = self.simulate(model, "--set", "K=3", "--size", "Word=400", "--seed", 2)
                tokens = f"tokens={made}/tokens.csv"
                run = self.fit(model, "--set", "K=3", "--data", tokens, warmup=1000)
                found = json.loads(self.gtm("compare", run, made, "--json").stdout)
                self.assertEqual(found["variables"], latent)
                self.assertGreater(found["nmi"], 0.7)

    def test_edges_are_drawn_for_each_pair_once(self):
        chance = ("--set", "beta_linked=1e6", "--set", "beta_unlinked=3e6", "--size", "Node=60")
        for model, pairs in (("sbm", 60 * 59), ("sbm-undirected", 30 * 59)):
            made = rows(self.simulate(model, *chance) / "edges.csv")
            edges = {(row["source"], row["target"]) for row in made}
            self.assertEqual(len(edges), len(made))
            self.assertAlmostEqual(len(edges) / pairs, 0.25, delta=0.03)
            self.assertFalse(any(i == j for i, j in edges))
            self.assertEqual(any((j, i) in edges for i, j in edges), model == "sbm")

    def test_tokens_take_only_their_documents_labels(self):
        labels = self.table("labels", "doc,label\na,x\na,y\nb,z\n")
        made = self.simulate("labelled-lda", "--set", "alpha=100", *labels)
        used = {(row["doc"], row["value"]) for row in rows(made / "truth/z.csv")}
        self.assertEqual(used, {("a", "x"), ("a", "y"), ("b", "z")})

    def test_half_of_the_true_classes_are_given(self):
        made = self.simulate("naive-bayes")
        truth = {(row["Doc"], row["value"]) for row in rows(made / "truth/class.csv")}
        given = {(row["doc"], row["class"]) for row in rows(made / "labels.csv")}
        self.assertEqual(len(given), 25)
        self.assertLess(given, truth)

    def test_a_column_that_has_reads_takes_all_its_values(self):
        made = self.simulate("latent-class", "--size", "Answer=4")
        self.assertEqual(len(set(column(made / "answers.csv", "answer"))), 4)

    def test_pairs_of_words_are_drawn_only_in_documents_of_two(self):
        tokens = rows(self.simulate("biterm", "--set", "beta=1e-9") / "tokens.csv")
        self.assertEqual([r["word"] for r in tokens[::2]], [r["word"] for r in tokens[1::2]])
        self.assertGreater(len({row["word"] for row in tokens}), 5)
        message = self.gtm("simulate", "biterm", "--size", "tokens=150", status=1).stderr
        self.assertIn("two rows", message)

    def test_an_edge_that_two_loops_ask_for_twice_is_refused(self):
        edge = "has(edges, i, j)"
        text = self.gtm("models", "sbm").stdout.replace(edge, f"{edge} or has(edges, j, i)")
        self.assertIn("cannot make data", self.gtm("simulate", self.model(text), status=1).stderr)

    def test_an_observation_that_is_no_column_is_refused(self):
        self.assert_message(self.gtm("simulate", "gt", status=1).stderr, "gt.gtm:", "plain column")


class CompareTest(CommandTest):
    def compare(self, truth, *options):
        items = self.table("items", "item,kind\na,1\nb,1\nc,1\nd,2\n")
        run = self.fit(self.model(KNOWN), *items)
        printed = self.gtm("compare", run, self.write("truth.csv", truth), "--json", *options)
        return json.loads(printed.stdout)

    def test_the_names_of_labels_do_not_matter(self):
        found = self.compare("z\ny\ny\ny\nx\n")
        self.assertEqual((found["vi"], found["nmi"], found["ae"]), (0, 1, 0))

    def test_measures_match_a_hand_calculation(self):
        found = self.compare("party\nx\nx\ny\ny\n", "--var", "z", "--columns", "party")
        own = -(0.75 * math.log(0.75) + 0.25 * math.log(0.25))
        true, joint = math.log(2), 1.5 * math.log(2)
        self.assertAlmostEqual(found["vi"], 2 * joint - own - true)
        self.assertAlmostEqual(found["nmi"], 2 * (own + true - joint) / (own + true))
        self.assertEqual(found["ae"], 2)

    def test_two_labels_for_one_item_are_refused(self):
        run = self.fit(self.model(KNOWN), *self.table("items", "item,kind\na,1\n"))
        truth = self.write("truth.csv", "item,kind,z\na,1,x\na,1,y\n")
        message = self.gtm("compare", run, truth, status=1).stderr
        self.assert_message(message, "truth.csv:3:", "line 2")

    def test_rows_are_joined_by_their_index_columns(self):
        found = self.compare("kind,item,z\n2,d,x\n1,c,y\n1,a,y\n")
        self.assertEqual((found["items"], found["unlabelled"], found["ae"]), (3, 1, 0))
