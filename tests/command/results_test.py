"""What a run holds, against hand calculations."""

import hashlib
from collections import Counter, defaultdict
from math import log

from harness import (
    CHANCE,
    COIN,
    LDA,
    TOKENS,
    CommandTest,
    column,
    contents,
    last_log_joint,
    manifest,
    rows,
)

MIXTURE = """
param alpha = 2
plate Cluster open
plate Doc, Word
data tokens(doc: Doc, word: Word)
pi ~ CRP(Cluster, alpha)
for k in Cluster {
  phi[k] ~ Dirichlet(Word, 0.5)
}
for d in Doc {
  cluster[d] ~ Categorical(pi)
}
for n in tokens {
  observe n.word ~ Categorical(phi[cluster[n.doc]])
}
"""

LABELLED = """
plate Topic = 2
plate Doc, Word
data tokens(doc: Doc, word: Word)
data labels(doc: Doc, topic: Topic)
pi ~ Dirichlet(Topic, 1)
for k in Topic {
  phi[k] ~ Dirichlet(Word, 1)
}
for d in Doc {
  topic[d] ~ Categorical(pi)
}
for n in tokens {
  observe n.word ~ Categorical(phi[topic[n.doc]])
}
for r in labels {
  given topic[r.doc] = r.topic
}
"""

WAITS = """
use "families.gtm"
data waits(failures: int)
p ~ Chance(1, 1)
for n in waits {
  observe n.failures ~ Geometric(p)
}
"""


def means(path):
    return [float(mean) for mean in column(path, "mean")]


class LayoutTest(CommandTest):
    def test_files_and_their_columns(self):
        files = contents(self.fit(*LDA, *self.table("tokens", TOKENS)))
        for name in ("run.json", "data.cbor", "state.cbor", "checkpoint.cbor"):
            self.assertIsNotNone(files.pop(name))
        self.assertEqual(
            {name: data.decode().splitlines()[0] for name, data in files.items() if data},
            {
                "trace.csv": "chain,sweep,phase,log_joint",
                "latents/z.csv": "doc,word,value,probability",
                "estimates/phi.csv": "Topic,Word,mean",
                "estimates/theta.csv": "Doc,Topic,mean",
            },
        )

    def test_rows_keep_the_order_of_the_input(self):
        tokens = self.table("tokens", "doc,word\nz,y\na,b\nz,a\nm,y\n")
        run = self.fit("unigrams", "--set", "K=2", *tokens)
        self.assertEqual(column(run / "latents/topic.csv", "Doc"), ["z", "a", "m"])
        self.assertEqual(column(run / "estimates/phi.csv", "Word"), ["y", "b", "a"] * 2)
        self.assertEqual(column(run / "estimates/phi.csv", "Topic"), list("111222"))
        self.assertEqual(column(self.fit(*LDA, *tokens) / "latents/z.csv", "doc"), list("zazm"))

    def test_trace_holds_every_nth_sweep_and_the_last(self):
        tokens = self.table("tokens", TOKENS)
        run = self.fit(*LDA, *tokens, "--chains", 2, "--trace-every", 3, warmup=3, sweeps=5)
        self.assertEqual(
            [(row["chain"], row["sweep"], row["phase"]) for row in rows(run / "trace.csv")],
            [
                (chain, sweep, phase)
                for chain in "12"
                for sweep, phase in [("3", "warmup"), ("6", "sample"), ("8", "sample")]
            ],
        )

    def test_trace_follows_open_plates_and_sampled_params(self):
        model = self.model(MIXTURE.replace("alpha = 2", "alpha = 2 ~ Gamma(1, 1)"))
        run = self.fit(model, *self.table("tokens", TOKENS), "--trace-every", 1)
        trace = rows(run / "trace.csv")
        self.assertEqual(list(trace[0])[3:], ["log_joint", "size_Cluster", "alpha"])
        self.assertEqual(len({row["alpha"] for row in trace}), 5)
        used = set(column(run / "latents/cluster.csv", "value"))
        self.assertEqual(int(trace[-1]["size_Cluster"]), len(used))

    def test_a_param_named_as_a_column_of_the_trace_takes_another_name(self):
        for name in ("chain", "phase", "log_joint", "size_Cluster"):
            text = MIXTURE.replace("alpha = 2", "alpha = 2 ~ Gamma(1, 1)").replace("alpha", name)
            run = self.fit(self.model(text), *self.table("tokens", TOKENS), "--keep-draws", 2)
            header = ["chain", "sweep", "phase", "log_joint", "size_Cluster", f"{name}_2"]
            self.assertEqual(list(rows(run / "trace.csv")[0]), header)
            self.assertEqual(list(rows(run / "posterior/draws.csv")[0]), [*header[:2], header[-1]])

    def test_manifest_records_what_is_needed_to_repeat_the_run(self):
        tosses = "heads\n1\n0\n"
        run = self.fit(self.model(COIN), *self.table("tosses", tosses), "--set", "b=7", "--seed", 9)
        recorded = manifest(run)
        self.assertEqual(recorded["model"]["text"], COIN)
        self.assertEqual(recorded["params"], {"a": 2, "b": 7})
        self.assertEqual(recorded["seed"], 9)
        self.assertEqual(recorded["options"]["sweeps"], 5)
        digest = hashlib.sha256(tosses.encode()).hexdigest()
        self.assertEqual(recorded["inputs"][0]["sha256"], digest)

    def test_labels_like_formulas_stay_text_and_come_back_intact(self):
        labels = ["=1+1", "+plus", "-minus", "@name"]
        tokens = "doc,word\n" + "".join(f"d,{label}\n" for label in labels)
        run = self.fit("lda", "--set", "K=1", *self.table("tokens", tokens))
        escaped = ["'" + label for label in labels]
        self.assertEqual(column(run / "latents/z.csv", "word"), escaped)
        self.assertEqual(column(run / "estimates/phi.csv", "Word"), escaped)
        shown = self.gtm("show", run).stdout.replace(",", " ").split()
        for label in labels:
            self.assertIn(label, shown)

    def test_a_result_file_reads_back_with_the_same_labels(self):
        words = self.table("tokens", "doc,word\n@ann,x\n")
        topics = self.fit("unigrams", "--set", "K=1", *words) / "latents/topic.csv"
        run = self.fit(
            *("two-stage", "--data", "words=tokens.csv", "--columns", "words=doc,word"),
            *("--data", f"topics={topics}", "--columns", "topics=Doc,value"),
            *self.table("votes", "event,entity,choice\n@ann,a,yes\n"),
        )
        self.assertEqual(column(run / "latents/topic.csv", "Event"), ["'@ann"])

    def test_labels_with_separators_and_quotes_are_quoted(self):
        run = self.fit(*LDA, *self.table("tokens", 'doc,word\nd,"a, b"\nd,"say ""hi"""\n'))
        self.assertEqual(column(run / "latents/z.csv", "word"), ["a, b", 'say "hi"'])


class ValuesTest(CommandTest):
    def test_coin(self):
        run = self.fit(self.model(COIN), *self.table("tosses", "heads\n1\n1\n0\n1\n"))
        self.assertAlmostEqual(means(run / "estimates/p.csv")[0], 5 / 9, places=12)
        self.assertAlmostEqual(last_log_joint(run), log(2 / 5 * 3 / 6 * 3 / 7 * 4 / 8), places=12)

    def test_a_weight_raises_the_marginal_and_leaves_the_estimate(self):
        model = self.model(COIN + "weight p = 3\n")
        run = self.fit(model, *self.table("tosses", "heads\n1\n1\n"))
        self.assertAlmostEqual(means(run / "estimates/p.csv")[0], 4 / 7, places=12)
        self.assertAlmostEqual(last_log_joint(run), 3 * log(2 / 5 * 3 / 6), places=12)

    def test_three_tokens(self):
        alpha, beta = 0.7, 0.4
        tokens = [("d1", "a"), ("d1", "b"), ("d2", "a")]

        def joint(topics):
            """By the chain rule, with two topics and two words."""
            seen = Counter()
            product = 1
            for (doc, word), topic in zip(tokens, topics, strict=True):
                product *= (seen[doc, topic] + alpha) / (seen[doc] + 2 * alpha)
                product *= (seen[topic, word] + beta) / (seen[topic] + 2 * beta)
                seen.update([(doc, topic), doc, (topic, word), topic])
            return product

        data = self.table("tokens", "doc,word\nd1,a\nd1,b\nd2,a\n")
        for seed in range(1, 5):
            run = self.fit(
                *LDA, *data, "--set", f"alpha={alpha}", "--set", f"beta={beta}", "--seed", seed
            )
            state = column(run / "latents/z.csv", "value")
            self.assertAlmostEqual(last_log_joint(run), log(joint(state)), places=12)
            for i, probability in enumerate(column(run / "latents/z.csv", "probability")):
                total = sum(joint([*state[:i], topic, *state[i + 1 :]]) for topic in "12")
                self.assertAlmostEqual(float(probability), joint(state) / total, places=5)

    def test_results_come_from_the_best_chain(self):
        tokens = self.table("tokens", TOKENS)
        run = self.fit(*LDA, *tokens, "--chains", 6, "--trace-every", 1)
        traces = defaultdict(list)
        for row in rows(run / "trace.csv"):
            traces[int(row["chain"])].append(float(row["log_joint"]))
        best = manifest(run)["summary"]["best_chain"]
        totals = [sum(trace) for trace in traces.values()]
        self.assertLess(min(totals), max(totals) - 0.1)
        self.assertAlmostEqual(sum(traces[best]), max(totals))

    def test_a_large_table_lists_the_used_cells_and_the_rest(self):
        size = 400
        model = self.model(
            "plate Doc, Word\ndata tokens(doc: Doc, word: Word)\n"
            "for d in Doc {\n  phi[d] ~ Dirichlet(Word, 0.5)\n}\n"
            "for n in tokens {\n  observe n.word ~ Categorical(phi[n.doc])\n}\n"
        )
        tokens = "doc,word\n" + "".join(f"d{i},w{i}\n" for i in range(size))
        phi = rows(self.fit(model, *self.table("tokens", tokens)) / "estimates/phi.csv")
        self.assertEqual(
            [(row["Doc"], row["Word"]) for row in phi],
            [(f"d{i}", word) for i in range(size) for word in (f"w{i}", "")],
        )
        for used, rest in zip(phi[::2], phi[1::2], strict=True):
            self.assertAlmostEqual(float(used["mean"]), 1.5 / (1 + size * 0.5))
            self.assertAlmostEqual(float(used["mean"]) + (size - 1) * float(rest["mean"]), 1)

    def test_an_open_plate_states_the_mass_of_a_new_member(self):
        tokens = "doc,word\n" + "".join(f"d{i},w{i % 3}\n" * 4 for i in range(12))
        model = self.model(MIXTURE)
        for start in (1, 12):
            with self.subTest(start=start):
                data = self.table("tokens", tokens)
                run = self.fit(model, *data, "--start", f"Cluster={start}", sweeps=30)
                sizes = Counter(column(run / "latents/cluster.csv", "value"))
                self.assertEqual(set(sizes), {str(k + 1) for k in range(len(sizes))})
                pi = {row["Cluster"]: float(row["mean"]) for row in rows(run / "estimates/pi.csv")}
                self.assertAlmostEqual(sum(pi.values()), 1)
                for member, size in {**sizes, "new": 2}.items():
                    self.assertAlmostEqual(pi[member], size / 14)
                totals = Counter()
                for row in rows(run / "estimates/phi.csv"):
                    totals[row["Cluster"]] += float(row["mean"])
                self.assertEqual(set(totals), set(sizes))
                for total in totals.values():
                    self.assertAlmostEqual(total, 1)

    def test_pairs_over_an_open_plate_sum_to_one(self):
        run = self.fit(
            "infsbt",
            *self.table("links", "source,target\na,b\nb,a\nc,d\nd,c\n"),
            *self.table("words", "node,word\na,x\nc,y\n"),
        )
        self.assertAlmostEqual(sum(means(run / "estimates/theta.csv")), 1)

    def test_a_sampled_param_stays_inside_its_prior(self):
        model = self.model(COIN.replace("a = 2", "a = 0.5 ~ Beta(1, 1)"))
        run = self.fit(model, *self.table("tosses", "heads\n1\n1\n"), "--trace-every", 1, sweeps=50)
        self.assertLess(max(map(float, column(run / "trace.csv", "a"))), 1)

    def test_a_family_in_a_file_beside_the_model(self):
        self.write("study/families.gtm", CHANCE)
        model = self.write("study/waits.gtm", WAITS)
        run = self.fit(model, *self.table("waits", "failures\n2\n0\n1\n"))
        self.assertAlmostEqual(means(run / "estimates/p.csv")[0], 4 / 8)
        # The integral of p^3 (1 - p)^3 over [0, 1].
        self.assertAlmostEqual(last_log_joint(run), log(1 / 140), places=12)
        uses = manifest(run)["model"]["uses"]
        self.assertEqual(uses, {"families.gtm": CHANCE})


class GivenTest(CommandTest):
    def arguments(self, labels):
        return (
            self.model(LABELLED),
            *self.table("tokens", "doc,word\nd1,a\nd2,a\nd3,b\n"),
            *self.table("labels", "doc,topic\n" + labels),
        )

    def test_given_values_hold_and_their_factors_stay_in_the_log_joint(self):
        run = self.fit(*self.arguments("d1,2\nd2,1\nd3,2\nd1,2\n"), warmup=5)
        self.assertEqual(column(run / "latents/topic.csv", "value"), ["2", "1", "2"])
        topics = 1 / 2 * 1 / 3 * 2 / 4
        words = 1 / 2 * 1 / 2 * 1 / 3
        self.assertAlmostEqual(last_log_joint(run), log(topics * words), places=12)

    def test_the_other_variables_are_sampled(self):
        run = self.fit(*self.arguments("d1,1\nd3,2\n"), sweeps=4000)
        # d2 joins d1 with probability (2/3) / (2/3 + 1/3), and pi[1] is then 3/5, or else 2/5.
        self.assertAlmostEqual(means(run / "estimates/pi.csv")[0], 8 / 15, delta=0.02)

    def test_conflicting_rows(self):
        message = self.refused(*self.arguments("d1,1\nd2,1\nd1,2\n"))
        self.assert_message(message, "labels.csv:4:", "`topic", "value 2", "gave it 1")

    def test_a_value_outside_the_plate(self):
        message = self.refused(*self.arguments("d1,1\nd2,0\n"))
        self.assert_message(message, "labels.csv:3:", '"0"', "1 to 2")
