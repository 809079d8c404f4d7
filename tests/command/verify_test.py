"""gtm verify: right models and formulas pass, and wrong ones are shown to be wrong."""

import re

from harness import CHANCE, LDA, REPOSITORY, TOKENS, CommandTest

GRIFFITHS_STEYVERS = """z: (phi.n[k, n.word] + beta) / (phi.total[k] + size(Word) * beta)
    * (theta.n[n.doc, k] + alpha) / (theta.total[n.doc] + K * alpha)"""

WAITING = CHANCE
WAITING += """family Rate(shape: real, rate: real) {
  stat n: int, time: real
  distribution Waiting(p: parameter) gives y: real {
    require y > 0
    n += 1
    time += y
  }
  log_marginal = log_rising(shape, n) + shape * log(rate) - (shape + n) * log(rate + time)
}
distribution Coin(chance: real) gives y: bool {
  log_base = y * log(chance) + (1 - y) * log(1 - chance)
}
"""

JOBS = """
use "waiting.gtm"
param rate = 0.5 ~ Chance(0.5, 2)
data jobs(retries: int, seconds: int)
chance ~ Chance(0.3, 4)
fast ~ Rate(0.6, rate)
slow ~ Rate(3, 1000)
for j in jobs {
  stuck[j] ~ Coin(0.2)
  observe j.retries ~ Geometric(chance)
  if stuck[j] { observe j.seconds ~ Waiting(slow) } else { observe j.seconds ~ Waiting(fast) }
}
"""


def flowing(report):
    return " ".join(report.split())


class VerifyTest(CommandTest):
    def verify(self, *arguments, status=0):
        report = self.gtm("verify", *arguments, status=status).stdout
        self.assertLessEqual(max(map(len, report.splitlines())), 80, report)
        self.assertEqual("FAIL" in report, status == 1, report)
        return report


class ModelTest(VerifyTest):
    def test_made_up_data_leave_some_variables_not_given(self):
        model = self.model("""
plate Class = 2
plate Item
data labels(item: Item, class: Class) key(item)
share ~ Dirichlet(Class, 1)
for i in Item { z[i] ~ Categorical(share) }
for n in labels { given z[n.item] = n.class }
""")
        report = " ".join(self.gtm("verify", model).stdout.split())
        self.assertIn("end as the posterior says", report)

    def test_every_shipped_model_passes_all_three_checks(self):
        for path in sorted((REPOSITORY / "models").glob("*.gtm")):
            with self.subTest(path.stem):
                report = flowing(self.verify(path.stem))
                for phrase in ("add up to 1", "agree with the joint", "end as the posterior says"):
                    self.assertIn(phrase, report)
                self.assertEqual("knowingly not normalised" in report, "CRP2" in report)

    def test_a_seed_fixes_the_report(self):
        self.assertEqual(self.verify("lda"), self.verify("lda", "--seed", 1))
        self.assertNotEqual(self.verify("lda"), self.verify("lda", "--seed", 2))

    def test_small_data_are_enumerated(self):
        report = flowing(self.verify(*LDA, *self.table("tokens", TOKENS)))
        self.assertRegex(report, r"On your data \(7 rows[^:]*: ok [^.]* over 128 states")

    def test_large_data_are_cut_and_not_enumerated(self):
        rows = "".join(f"d{i // 50},w{i * i % 499}\n" for i in range(100_000))
        report = flowing(self.verify("lda", *self.table("tokens", "doc,word\n" + rows)))
        self.assertRegex(report, r"first rows of your data[^:]*: ok z: \d+ conditionals agree")
        self.assertRegex(report, r"too long\. On made-up data[^:]*: ok")

    def test_made_up_data_meet_keys_lookups_and_requirements(self):
        model = """
        plate Kind = 40
        plate Post, Author
        data posts(post: Post, author: Author, views: int) key(post)
        data likes(post: Post, amount: int)
        for k in Kind { p[k] ~ Beta(1.5, 0.5) }
        for a in Author { kind[a] ~ Uniform(Kind) }
        for n in likes {
          observe n.amount ~ Binomial(posts[n.post].views, p[kind[posts[n.post].author]])
        }
        """
        report = flowing(self.verify(self.model(model)))
        self.assertIn("size(Kind)=3", report)
        self.assertIn("end as the posterior says", report)


class FamilyTest(VerifyTest):
    def with_edit(self, old, new, status=1):
        self.assertIn(old, WAITING)
        self.write("waiting.gtm", WAITING.replace(old, new))
        return flowing(self.verify(self.model(JOBS), status=status))

    def test_right_families_pass_even_with_heavy_tails(self):
        report = self.with_edit("Coin", "Coin", status=0)
        for name in ("Chance with Geometric", "Rate with Waiting", "Coin", "The prior of `rate`"):
            self.assertIn("ok " + name, report)

    def test_each_wrong_formula_is_caught_and_named(self):
        for old, new, message in [
            ("a + b, n + failures", "a + b, failures", "Chance with Geometric: before any draw"),
            ("(shape + n) * log", "(shape + 1.001 * n) * log", "Rate with Waiting: before any"),
            ("log_rising(shape, n)", "n * log(shape)", "Rate with Waiting: once `"),
            (" + shape * log(rate)", "", "Rate with Waiting: with no draws"),
            ("require y > 0", "require y > 1", "Rate with Waiting"),
            ("(1 - y) * log(1 - chance)", "0", "Coin: the probabilities of the next value add up"),
            ("+ log_gamma(a + b)", "", "The prior of `rate` integrates to"),
        ]:
            with self.subTest(new):
                self.assertIn("FAIL " + message, self.with_edit(old, new))

    def test_the_marginal_of_another_prior_is_caught_by_the_integral(self):
        right = "log_rising(a, n) + log_rising(b, failures)"
        report = self.with_edit(right, "log_rising(b, n) + log_rising(a, failures)")
        self.assertRegex(report, "FAIL Chance with Geometric: [^.]* the integral of prior times")


class FormulaTest(VerifyTest):
    def test_a_formula_can_ask_has(self):
        theta = "z: (theta.n[n.doc, k] + alpha) * (phi.n[k, n.word] + beta"
        seeded = (
            theta
            + " + mu * has(seeds, k, n.word)) / (phi.total[k] + sum(w in Word, beta + mu * {}))"
        )
        self.verify("seeded-lda", "--conditional", seeded.format("has(seeds, k, w)"))
        self.verify("seeded-lda", "--conditional", seeded.format("has(seeds, _, w)"), status=1)
        plain = theta + ") / (phi.total[k] + size(Word) * beta)"
        report = flowing(self.verify("labelled-lda", "--conditional", plain))
        self.assertIn("only on the candidates that are possible", report)

    def holds(self, model, formula):
        return self.verify(model, "--conditional", formula)

    def fails(self, model, formula):
        report = self.verify(model, "--conditional", formula, status=1)
        self.assertIn("It is not the conditional", report)
        return report

    def test_the_formula_for_lda_holds_in_several_notations(self):
        self.holds("lda", GRIFFITHS_STEYVERS)
        self.holds(
            "lda",
            """z[i] = j: (sum(m in tokens, m != i and z[m] == j and m.doc == i.doc) + alpha[j])
               * (phi.n[j, i.word] + beta) * sum(w in Word, phi.n[j, w] + beta)^-1""",
        )

    def test_slips_in_the_formula_for_lda_are_caught(self):
        for old, new in [
            ("size(Word)", "K"),
            ("size(Word)", "size(Doc)"),
            ("+ alpha)", "+ beta)"),
            ("+ alpha)", "+ alpha - 1)"),
            ("phi.total[k]", "phi.total[k] + 1"),
        ]:
            with self.subTest(new):
                self.fails("lda", GRIFFITHS_STEYVERS.replace(old, new))

    def test_a_counterexample_can_be_checked_by_hand(self):
        report = self.fails("lda", "z: theta.n[n.doc, k] + alpha")
        tokens = re.findall(r"^ +\d+ +(doc\d) +(word\d) +(\S+)$", report, re.MULTILINE)
        ((doc, word, _),) = [row for row in tokens if row[2] == "?"]
        value = {name: float(x) for name, x in re.findall(r"(\w+)\)?=(\d+(?:\.\d+)?)", report)}
        yours, right = [], []
        for topic in range(1, int(value["K"]) + 1):
            rows = [row for row in tokens if row[2] == str(topic)]
            yours.append(sum(row[0] == doc for row in rows) + value["alpha"])
            in_topic = sum(row[1] == word for row in rows) + value["beta"]
            right.append(yours[-1] * in_topic / (len(rows) + value["Word"] * value["beta"]))
        for topic, (a, b) in enumerate(zip(yours, right, strict=True), 1):
            self.assertIn(f"{topic} {a / sum(yours):.6f} {b / sum(right):.6f}", flowing(report))

    def test_equation_3_of_the_sparse_block_paper_is_not_the_conditional_of_equation_2(self):
        def bracket(role, node):
            degree = f"sum(m in links, [m != l] * ([m.source == {node}] + [m.target == {node}]))"
            ends = f"size(Node) * beta + ends[{role}]"
            words = f"sum(n in words, n.node == {node} and role[n] == {role})"
            own = f"K * beta + {degree}"
            return f"(({own}) / ({ends}) * ({ends} + 1) / ({own} + 1))^{words}"

        start = """sender, receiver: (theta.n[k1, k2] + alpha) / (theta.total + K^2 * alpha)
            * (phi.n[k1, l.source] + beta) / (size(Node) * beta + phi.total[k1])
            * (phi.n[k2, l.target] + beta) / ([k1 == k2] + size(Node) * beta + phi.total[k2])"""
        printed = f" * {bracket('k1', 'l.source')} * {bracket('k2', 'l.target')}"
        self.fails("sbt", start + printed)

        loop = start.replace("l.target] +", "l.target] + [k1 == k2 and l.source == l.target] +")
        all_words = """ * product(r in Role, (1 + ([r == k1] + [r == k2])
            / (size(Node) * beta + ends[r]))^sum(n in words, role[n] == r))"""
        self.holds("sbt", loop + all_words)
        # Either correction alone is not enough.
        self.fails("sbt", loop + printed)
        self.fails("sbt", start + all_words)

    def test_totals_are_read_as_in_textbooks_or_as_the_compiler_keeps_them(self):
        formula = """z: (emit.n[k, n.word] + beta) / (emit.total[k] + size(Word) * beta)
            * (start.n[k] + alpha)^first(n) * (next.n[z[prev(n)], k] + alpha)^[not first(n)]
            * ((next.n[k, z[next(n)]] + alpha
                + [not first(n) and z[prev(n)] == k and z[next(n)] == k])
               / (next.total[k] + K * alpha%s))^[not last(n)]"""
        self.assertNotIn(
            "note", self.holds("hmm", formula % " + [not first(n) and z[prev(n)] == k]")
        )
        self.assertIn("`gtm compile` lists", flowing(self.holds("hmm", formula % "")))

    def test_open_plates_offer_a_new_member(self):
        model = self.model("""
        param alpha = 1
        plate Table open
        data guests(age: int)
        pi ~ CRP(Table, alpha)
        for n in guests { z[n] ~ Categorical(pi) }
        """)
        self.holds(model, "z: pi.n[k] + alpha * [pi.n[k] == 0]")
        self.holds(model, "z: pi.n[k] + alpha * [pi.n[k] == 0] * (1 + size(Table) - pi.size)")
        self.fails(model, "z: pi.n[k] + alpha")

    def test_pairs_of_rows_are_taken_out(self):
        formula = """group: (theta.n[k] + alpha) * product(b in Event, product(h in Group,
            rising(gamma.successes[b, {k, h}] + beta_same, ALIKE)
            * rising(gamma.failures[b, {k, h}] + beta_different, UNLIKE)
            / rising(gamma.successes[b, {k, h}] + gamma.failures[b, {k, h}]
                     + beta_same + beta_different, ALIKE + UNLIKE)))"""
        pairs = """sum(x in votes, [x.event == b and x.entity == s] * sum(y in votes,
            y.event == b and y.entity != s and group[y.entity] == h and x.choice %s y.choice))"""
        right = formula.replace("ALIKE", pairs % "==").replace("UNLIKE", pairs % "!=")
        self.holds("blockstructures", right)
        self.fails("blockstructures", right.replace("+ beta_same,", "+ beta_different,"))

    def test_a_malformed_formula_is_explained(self):
        for formula, *phrases in [
            ("z: n_dk + alpha", "`n_dk` is not defined", "theta.n[Doc, Topic]", "n.word"),
            ("z: phi[k, n.word]", "integrated out", "phi.total[Topic]"),
            ("z: phi.n[n.word, k]", "must be a member of `Topic`", "mean `k` or `z[n]`?"),
            ("z[i]: phi.n[k, i.doc]", "did you mean `i.word`?"),
            ("z: phi.n[k]", "takes 2 indices"),
            ("y: 1", "not a latent variable"),
            ("z = n: 1", "is taken"),
            ("z: 1 +", "expected a number"),
            ("alpha + 1", "as in `z: FORMULA`"),
        ]:
            with self.subTest(formula):
                done = self.gtm("verify", "lda", "--conditional", formula, status=1)
                self.assert_message(done.stderr, "--conditional:1:", *phrases)
