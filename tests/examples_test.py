"""Tests of the examples. Usage: python3 tests/examples_test.py PATH_TO_GTM"""

import gzip
import importlib
import math
import re
import subprocess
import sys
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
sys.path.insert(0, str(EXAMPLES))
apt_lists, csv_files, runs, t_test, voting_groups = map(
    importlib.import_module, ["apt_lists", "csv_files", "runs", "t_test", "voting_groups"]
)


def partition(labelled):
    blocks = defaultdict(set)
    for item, label in labelled:
        blocks[label].add(item)
    return {frozenset(block) for block in blocks.values()}


def table_row(output, heading, name):
    """The cells of the first row with this name after the heading."""
    section = output[output.index(heading) :]
    return re.search(rf"^  {name}  +(.*)", section, re.M)[1].split()


class Measures(unittest.TestCase):
    def test_agreement_index(self):
        for votes, expected in (("yyyyynnnnn", 0.25), ("y", 1), ("yna", 0), ("yyyn", 0.625)):
            self.assertEqual(voting_groups.agreement_index(votes), expected)

    def test_cohesion_skips_absent_groups_and_weights_by_size(self):
        votes = dict(zip("abcde", "yynny", strict=True))
        grouping = dict(zip("abcdef", "111123", strict=True))
        self.assertEqual(voting_groups.cohesion(votes, grouping, False), (0.25 + 1) / 2)
        self.assertEqual(voting_groups.cohesion(votes, grouping, True), (4 * 0.25 + 1) / 5)

    def test_switching_ignores_group_numbers(self):
        first, renamed, moved = (
            dict(zip("abcde", groups, strict=True)) for groups in ("11122", "22211", "11222")
        )
        self.assertEqual(set(voting_groups.switching([first, renamed]).values()), {0})
        self.assertEqual(
            voting_groups.switching([first, moved]),
            {"a": 0.5, "b": 0.5, "c": 1, "d": 0.5, "e": 0.5},
        )

    def test_t_test_against_closed_forms(self):
        # Differences 1 and 3: t = 2, and one degree of freedom is the Cauchy distribution.
        test = t_test.paired_t_test([2, 5], [1, 2])
        self.assertAlmostEqual(test.t, 2)
        self.assertAlmostEqual(test.p, 1 - 2 * math.atan(2) / math.pi, places=12)
        # With two degrees of freedom, p = 1 - |t| / sqrt(2 + t^2).
        for differences, t in (([-1, -2, -3], -math.sqrt(12)), ([-1, 1, 3], math.sqrt(0.75))):
            test = t_test.paired_t_test(differences, [0, 0, 0])
            self.assertAlmostEqual(test.t, t)
            self.assertEqual(test.degrees, 2)
            self.assertAlmostEqual(test.p, 1 - abs(t) / math.sqrt(2 + t * t), places=12)

    def test_t_test_of_many_pairs_is_nearly_normal(self):
        for shift in (0.005, 0.03):
            test = t_test.paired_t_test([shift + 1, shift - 1] * 5000, [0] * 10000)
            self.assertAlmostEqual(test.p / math.erfc(test.t / math.sqrt(2)), 1, places=2)

    def test_t_test_without_variation(self):
        self.assertEqual(t_test.paired_t_test([1, 2], [1, 2]).p, 1)
        self.assertEqual(t_test.paired_t_test([2, 3], [1, 2]).p, 0)
        self.assertTrue(math.isnan(t_test.paired_t_test([2], [1]).p))


class Example(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.data, self.out = Path(scratch.name, "data"), Path(scratch.name, "out")
        self.data.mkdir()

    def call(self, script, *arguments):
        shared = [] if script == "legislature" else ["--gtm", GTM, "--out", self.out]
        command = [sys.executable, EXAMPLES / f"{script}.py", *shared, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    def output(self, *command):
        result = self.call(*command)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_refused(self, message, *command):
        result = self.call(*command)
        self.assertEqual(result.returncode, 1)
        lines = [line for line in result.stderr.splitlines() if not line.startswith("Fitting")]
        self.assertEqual(len(lines), 1, result.stderr)
        self.assertIn(message, lines[0])

    def write(self, name, header, rows):
        csv_files.write_csv(self.data / f"{name}.csv", header.split(","), rows)

    def read(self, name, header):
        return csv_files.read_csv(self.data / f"{name}.csv", header.split(","))


class Legislature(Example):
    def test_topics_and_coalitions_are_recovered(self):
        self.output("legislature", self.data)
        tables = {
            "votes": runs.Source(self.data / "votes.csv", ["bill", "member", "vote"]),
            "words": runs.Source(self.data / "bills.csv", ["bill", "title"], is_text=True),
        }
        gtm = runs.Gtm(GTM, self.out, seed=1, warmup=None, sweeps=None)
        run = gtm.fit("gt", tables, ["T=3", "G=3", "text_weight=20"])

        true_topic = dict(self.read("bills", "bill,topic"))
        found = run.latent("topic", "Event")
        self.assertEqual(partition(found), partition(true_topic.items()))
        name = {topic: true_topic[bill] for bill, topic in found}
        groups = run.latent("group", "Entity", "Topic")
        truth = self.read("members", "member,topic,coalition")
        self.assertEqual(
            partition(((member, name[topic]), (topic, group)) for member, topic, group in groups),
            partition(((member, topic), (topic, side)) for member, topic, side in truth),
        )


class RollCalls(Example):
    # Only `=Fickle` changes sides with the subject. Its name and the events' look like formulas.
    MEMBERS = [*"ABCDEF", "=Fickle"]

    def setUp(self):
        super().setUp()
        self.texts = [(f"@{n}", "whale ocean" if n % 2 else "rocket orbit") for n in range(24)]
        self.votes = [
            (event, member, "yes" if member in self.in_favour(text) else "no")
            for event, text in self.texts
            for member in self.MEMBERS
        ]

    def in_favour(self, text):
        return [*"ABC", "=Fickle"] if "whale" in text else [*"ABC"]

    def test_un(self):
        self.write("votes", "resolution,country,vote", self.votes)
        self.write("resolutions", "resolution,text", self.texts)
        output = self.output("roll_calls", "un", self.data)
        self.assertIn("Voeten", output)
        self.assertIn("24 roll calls and 7 members", output)
        self.assertEqual(table_row(output, "table 1", "mean AI")[:2], ["1.0000", "1.0000"])
        self.assertRegex(output, r"roll calls\): (whale, ocean|ocean, whale)\n")
        self.assertRegex(output, r"member +change.*\n  =Fickle ")

        self.write("words", "resolution,word", [(e, f"{text[0]}-token") for e, text in self.texts])
        self.assertIn("w-token", self.output("roll_calls", "un", self.data))

    def test_senate(self):
        rows = [(e, "cloture" if n < 4 else "passage", t) for n, (e, t) in enumerate(self.texts)]
        self.write("rollcalls", "rollcall,category,text", rows)
        self.write("senators", "senator,party", zip(self.MEMBERS, "DDDRRRI", strict=True))
        self.write("votes", "rollcall,senator,vote", self.votes)
        plain = self.data / "votes.csv"
        (self.data / "votes.csv.gz").write_bytes(gzip.compress(plain.read_bytes()))
        plain.unlink()
        output = self.output("roll_calls", "senate", self.data)
        self.assertIn("20 roll calls and 7 members", output)
        self.assertIn("(4: 3 D, 1 I): A, B, C, =Fickle", output)
        self.assertRegex(output, r"member +change.*\n  =Fickle \(I\)")

    def test_bad_input(self):
        command = "roll_calls", "un", self.data
        self.assert_refused("no such folder", "roll_calls", "un", self.data / "missing")
        self.assert_refused("no such program", *command, "--gtm", self.data / "gtm")
        self.assert_refused("neither votes.csv", *command)
        self.write("resolutions", "resolution,text", self.texts)
        self.write("votes", "resolution,nation,vote", self.votes)
        self.assert_refused("no column `country`", *command)
        self.write("votes", "resolution,country,vote", [("@1", "A")])
        self.assert_refused("votes.csv:2:", *command)
        self.write("votes", "resolution,country,vote", self.votes[:1] * 2)
        self.assert_refused("votes.csv:3:", *command)


class PlantedNetwork(Example):
    def test_three_tables(self):
        # Two separate markets, in each of which every buyer links to every seller.
        nodes = {role: [f"{role}{n}" for n in range(4)] for role in "abcd"}
        links = [(i, j, g, h) for g, h in ("ab", "cd") for i in nodes[g] for j in nodes[h]]
        words = [(i, f"{role}-word", role) for role in nodes for i in nodes[role]] * 4
        self.write("links", "source,target,true_sender,true_receiver", links)
        self.write("words", "node,word,true_role", [*words, ("a0", "rare", "a")])
        options = "--folds", "3", "--warmup", "300", "--sweeps", "50"
        output = self.output("planted_network", self.data, *options)

        self.assertEqual(table_row(output, "table 1", "sbt"), ["4", "0", "0.00", "0", "0.00"])
        self.assertEqual(table_row(output, "table 1", "sb")[-2:], ["-", "-"])
        self.assertIn("64 of 65 rows", " ".join(output.split()))
        for model in ("mmsb", "sb", "sbt", "revsbt", "infsbt"):
            rank, _, pairs = map(float, table_row(output, "table 2", model))
            self.assertLess(rank, pairs / (1 if model == "mmsb" else 4), model)
        # A node all but fixes its word, so scoring the node as well would give less than log(1/16).
        for model in ("unigrams", "lda", "sbt", "revsbt", "infsbt"):
            per_word = float(table_row(output, "table 3", model)[-1])
            self.assertTrue(-0.5 < per_word < 0, f"{model}: {per_word}")

    def test_bad_input(self):
        self.write("links", "source,target", [("a", "b")])
        self.write("words", "node,word", [("a", "b")])
        self.assert_refused("no column `true_sender`", "planted_network", self.data)


class DebianPackages(Example):
    def write_list(self, *entries):
        path = self.data / "example.org_dists_stable_main_binary-amd64_Packages"
        path.write_text("\n\n".join(f"Package: {entry}" for entry in entries) + "\n")
        return path

    def write_two_markets(self):
        entries = ["libc6\nSection: libs\nDescription: standard library"]
        for section, library in (("games", "sprite"), ("mail", "smtp")):
            needs = [f"lib{library}{n}" for n in range(4)]
            entries += [f"{need}\nSection: libs\nDescription: {library}" for need in needs]
            entries += [
                f"{section}{n}\nSection: contrib/{section}\nDescription: {section}\n"
                f"Depends: libc6, {', '.join(needs)}"
                for n in range(6)
            ]
        return self.write_list(*entries)

    def test_first_real_alternative(self):
        self.write_list(
            "app\nPre-Depends: early (>= 1)\n"
            "Depends: gone | mta | first:any | second, alias, gone, app\n"
            "Description: an app\n Depends: second",
            "early",
            "first\nProvides: mta",
            "second\nProvides: mta",
            "only\nProvides: alias (= 2)",
        )
        app = apt_lists.read_packages(self.data)["app"]
        self.assertEqual((app.synopsis, app.needs), ("an app", ("early", "first", "only")))

    @unittest.skipUnless(apt_lists.APT_HELPER.exists(), "needs apt")
    def test_compressed_list(self):
        plain = self.write_two_markets()
        expected = apt_lists.read_packages(self.data)
        Path(f"{plain}.gz").write_bytes(gzip.compress(plain.read_bytes()))
        plain.unlink()
        self.assertEqual(apt_lists.read_packages(self.data), expected)

    def test_roles(self):
        self.write_two_markets()
        output = self.output("debian_packages", self.data, "--model", "sbt", "--set", "K=4")
        self.assertIn("48 dependencies among 20 of 21 packages", output)
        self.assertRegex(output, r"\(games\) -> \d \(sprite\) +24 +50.0%")
        output = self.output("debian_packages", self.data, "--all")
        self.assertIn("60 dependencies among 21 of 21 packages; model infsbt", output)
        self.assertIn("libc6", output)
        self.assertNotIn("words:", self.output("debian_packages", self.data, "--model", "sb"))

    def test_bad_input(self):
        self.assert_refused("apt-get update", "debian_packages", self.data)
        self.write_list("lonely")
        self.assert_refused("try --all", "debian_packages", self.data)
        self.write_two_markets()
        self.assert_refused("colour", "debian_packages", self.data, "--set", "colour=1")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    GTM = sys.argv.pop(1)
    unittest.main()
