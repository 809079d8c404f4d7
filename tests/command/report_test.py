"""gtm report, as a reader meets it in a browser."""

import math
import random
import re
import subprocess
import sys
import xml.etree.ElementTree as ET

from browser import Browser
from harness import LDA, REPOSITORY, TOKENS, CommandTest, column, contents, csv_text, manifest, rows
from report_cases import cases

PLANTED = [
    argument
    for name in ("links", "words")
    for argument in ("--data", f"{name}={REPOSITORY}/examples/planted/{name}.csv")
]


class ReportTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, run, width=1280):
        self.assertEqual(self.gtm("report", run).stdout, f"{run}/report.html\n")
        self.browser.open(run / "report.html", width)
        self.assertEqual(self.browser.faults(), [])
        self.assertNotRegex(self.browser.evaluate("document.body.innerText"), "undefined|NaN|null")

    def fit_case(self, name, *options):
        case = cases()[name]
        model = self.model(case.model) if "\n" in case.model else case.model
        data = [each for item in case.tables.items() for each in self.table(*item)]
        return self.fit(model, *data, *options, warmup=30, sweeps=20)

    def write_legislature(self):
        script = REPOSITORY / "examples/legislature.py"
        subprocess.run([sys.executable, script, self.folder], check=True, capture_output=True)

    def legislature(self, *options):
        self.write_legislature()
        return self.fit(
            *("gt", "--set", "T=3", "--set", "G=3", "--set", "text_weight=20"),
            *("--data", "votes=votes.csv", "--columns", "votes=bill,member,vote"),
            *("--text", "words=bills.csv", "--columns", "words=bill,title"),
            *options,
            warmup=200,
            sweeps=20,
        )

    def cards(self, selector):
        """For each element: its heading, and the members that each of its lists has."""
        while self.browser.texts(".more"):
            self.browser.evaluate("document.querySelectorAll('.more').forEach(e => e.click())")
        return self.browser.evaluate(f"""
            [...document.querySelectorAll('{selector}')].map(card => [
              card.querySelector('h3 bdi').textContent,
              [...card.querySelectorAll('.part')].map(part => [
                part.querySelector('h4').firstChild.textContent,
                [...part.querySelectorAll('.member')].map(e => e.textContent)])])""")

    def cells(self, block):
        """What each cell of a heat map says when it is pointed at."""
        tips = self.browser.texts(f".{block}-block rect > title")
        return {place: float(rest.split()[0]) for place, rest in (tip.split(": ") for tip in tips)}

    def test_figures_follow_from_the_structure_of_any_model(self):
        for name, case in cases().items():
            with self.subTest(name):
                self.open(self.fit_case(name, "--keep-draws", 10), width=380)
                kinds = self.browser.evaluate(
                    "[...document.querySelectorAll('.block')].map(e => e.classList[1])"
                )
                found = {kind.removesuffix("-block") for kind in kinds} - {"together"}
                self.assertEqual(found, case.figures | {"traces", "model"})
                self.assertLessEqual(self.browser.evaluate("document.body.scrollWidth"), 380)

    def test_groups_and_their_numbers_are_those_of_the_csv_files(self):
        run = self.legislature()
        self.open(run)
        shown = {
            (name, topic, group)
            for topic, parts in self.cards(".groups-block .card")
            for group, names in parts
            for name in names
        }
        written = rows(run / "latents/group.csv")
        self.assertEqual(
            shown, {(r["Entity"], f"Topic {r['Topic']}", f"Group {r['value']}") for r in written}
        )
        (found,) = self.browser.search(written[0]["Entity"].upper())
        for row in written[:3]:
            self.assertRegex(found, rf"in Topic {row['Topic']}\D+Group {row['value']}probability")

    def test_top_words_and_their_numbers_are_those_of_show(self):
        for model in ("sbt", "infsbt"):
            run = self.fit(model, *PLANTED, warmup=60)
            self.open(run)
            text = self.gtm("show", run, "--top", 3).stdout.split("\npsi ")[1].split("\n\n")[0]
            printed = dict(re.findall(r"^  (Role \d+)[^:]*: (.*)$", text, re.M))
            cards = self.cards(".cards-block .card")
            self.assertGreater(len(cards), 3)
            for title, parts in cards:
                if "Word" in dict(parts):
                    self.assertEqual(", ".join(dict(parts)["Word"][:3]), printed[title])

    def test_the_network_is_labelled_by_words_and_its_ties_are_the_matrix(self):
        run = self.fit("sbt", *PLANTED, warmup=200)
        self.open(run)
        written = {
            f"Role {row['Role']}, Role {row['Role_2']}": float(row["mean"])
            for row in rows(run / "estimates/theta.csv")
        }
        shown = self.cells("matrix")
        self.assertEqual(shown.keys(), written.keys())
        for place, value in written.items():
            self.assertAlmostEqual(shown[place], value, delta=value / 20)
        strongest = max(written, key=written.get)
        ties = self.browser.texts(".network-block g > title")
        self.assertIn(strongest.replace(",", " to"), [tie.split(":")[0] for tie in ties])
        role = strongest.split(",")[0]
        words = dict(dict(self.cards(".card"))[role])["Word"]
        labels = self.browser.texts(".network-block text")
        self.assertEqual(labels[labels.index(role) + 1 :][:3], words[:3])

    def test_a_matrix_over_unordered_pairs_is_filled_on_both_sides(self):
        run = self.fit_case("blocks")
        self.open(run)
        tips = self.browser.texts(".matrix-block rect > title")[-9:]
        shown = dict(tip.split(": ") for tip in tips)
        for row in rows(run / "estimates/density.csv"):
            for a, b in ((row["Block"], row["Block_2"]), (row["Block_2"], row["Block"])):
                self.assertAlmostEqual(float(shown[f"Block {a}, Block {b}"]), float(row["mean"]), 3)

    def test_a_class_has_a_row_for_each_possible_answer_in_the_order_of_its_scale(self):
        answers = [(p, "trust", 3 - p % 3) for p in range(9)]
        answers += [(p, "voted", "yes" if p % 3 else "no") for p in range(9)]
        data = self.table("answers", csv_text("person,question,answer", answers))
        run = self.fit("latent-class", "--set", "K=2", *data)
        self.open(run)
        written = {
            f"{row['Question']}, {row['Answer']}, Class {row['Class']}": float(row["mean"])
            for row in rows(run / "estimates/phi.csv")
        }
        shown = self.cells("matrix")
        self.assertEqual(
            [place.removesuffix(", Class 1") for place in shown][::2],
            ["trust, 1", "trust, 2", "trust, 3", "voted, no", "voted, yes"],
        )
        for place, value in shown.items():
            self.assertAlmostEqual(value, written[place], 3)
        printed = self.gtm("show", run).stdout
        self.assertRegex(printed, r"Class 2, Question voted: \w+ \(0.\d+\), \w+ \(0.\d+\)\n")

    def test_two_latents_of_the_same_rows_are_crossed_and_learned_params_are_given(self):
        run = self.fit("pachinko", "--set", "S=2", "--set", "K=3", *self.table("tokens", TOKENS))
        self.open(run)
        supers, topics = (column(run / f"latents/{name}.csv", "value") for name in ("super", "z"))
        shown = self.cells("matrix")
        for topic, above in zip(topics, supers, strict=True):
            together = list(zip(topics, supers, strict=True)).count((topic, above))
            place = f"Topic {topic}, Super {above}"
            self.assertAlmostEqual(shown[place], together / supers.count(above), 3)
        means = manifest(run)["summary"]["sampled_params"]["gamma"]
        (given,) = (text for text in self.browser.texts("td") if "(posterior mean)" in text)
        self.assertAlmostEqual(float(given.split(",")[0]), means[0], delta=means[0] / 100)

    def test_many_labels_get_cards_and_coherence_under_their_own_names(self):
        tokens = [(d, f"w{d + i}") for d in range(40) for i in range(2)]
        run = self.fit(
            "labelled-lda",
            *self.table("labels", csv_text("doc,label", [(d, f"tag{d}") for d in range(40)])),
            *self.table("tokens", csv_text("doc,word", tokens)),
        )
        self.open(run)
        cards = dict(self.cards(".cards-block .card"))
        self.assertEqual(dict(cards["tag7"]), {"Word": ["w7", "w8"], "Doc": ["7"]})
        # The two words share one of their two documents, of 40.
        npmi = f"{math.log(40 / 4) / math.log(40):.2f}"
        self.assertEqual(self.browser.texts(".card h4 span")[14], f"coherence {npmi}")
        self.assertIn(f"tag7 ({npmi})", self.gtm("show", run).stdout)

    def test_features_are_plotted_for_the_items_that_have_both(self):
        values = [(i, "height", i) for i in range(6)] + [(i, "weight", -i) for i in (4, 1, 3)]
        self.open(
            self.fit("dp-gaussians", *self.table("values", csv_text("item,feature,value", values)))
        )
        self.assertEqual(self.browser.texts(".histogram-block code"), ["height", "weight"])
        points = self.browser.evaluate("report.sections[0].figures[2].points")
        self.assertEqual([point[:2] for point in points], [[4, -4], [1, -1], [3, -3]])

    def test_the_one_who_changes_sides_heads_the_movers(self):
        model = self.model("""
            plate Side = 2
            plate Person, Year
            data known(person: Person, year: Year, side: Side)
            for p in Person { for y in Year { side[y, p] ~ Uniform(Side) } }
            for r in known { given side[r.year, r.person] = r.side }
        """)
        # The sides swap numbers too, which is no move.
        known = [(f"p{i}", 1990, 1 + i // 5) for i in range(10)]
        known += [(f"p{i}", 1991, 1 if i == 2 else 2 - i // 5) for i in range(10)]
        self.open(self.fit(model, *self.table("known", csv_text("person,year,side", known))))
        self.assertEqual(self.browser.texts(".movers .member")[0], "p2")
        # p0 keeps three of its four fellows, and p5 gains a fifth.
        changes = self.browser.texts(".movers td.figure")
        self.assertEqual(changes, ["100%"] + ["25%"] * 4 + ["20%"] * 5)

    def test_search_says_where_a_word_belongs(self):
        run = self.fit(*LDA, *self.table("tokens", TOKENS))
        self.open(run)
        (topic,) = (row["value"] for row in rows(run / "latents/z.csv") if row["word"] == "café")
        (found,) = self.browser.search("CAFE")
        self.assertRegex(found, rf"^caféWordphi, 1 drawTopic {topic}\D+100%$")
        self.assertEqual(len(self.browser.search("d")), 4)
        self.assertEqual(self.browser.search("zebra"), [])
        self.assertEqual(self.browser.texts("#results"), ["Nothing found."])
        self.assertEqual(self.browser.faults(), [])

    def test_labels_give_titles_and_the_make_up_of_groups(self):
        self.write_legislature()
        names = sorted({row["member"] for row in rows(self.folder / "votes.csv")})
        parties = dict(zip(names, ["Red", "Blue", "Blue"] * len(names), strict=False))
        self.write("parties.csv", csv_text("member,party", parties.items()))
        run = self.legislature(
            "--labels",
            "Entity=parties.csv",
            "--labels",
            "Event=bills.csv",
            "--columns",
            "Event=bill,title",
        )
        self.open(run)
        group = self.cards(".groups-block .card")[0][1][0][1]
        make_up = self.browser.texts(".groups-block .make-up p")[0]
        for party in {parties[name] for name in group}:
            self.assertIn(f"{party}: {sum(parties[name] == party for name in group)}", make_up)
        bill = rows(self.folder / "bills.csv")[0]
        self.assertIn(bill["title"], self.browser.texts(".card .title"))
        self.assertTrue(any(r.startswith(bill["bill"]) for r in self.browser.search(bill["title"])))

    def test_kept_draws_give_marginals_and_intervals(self):
        run = self.fit_case("annotators", "--keep-draws", 20, "--chains", 2)
        self.open(run)
        posterior = manifest(run)["posterior"]
        self.assertEqual(
            self.browser.texts(".verdict"), [" ".join(posterior["convergence"]["sentences"])]
        )
        doubtful = next(
            row
            for row in rows(run / "posterior/marginals/truth.csv")
            if 0.2 < float(row["probability"]) < 0.8
        )
        found = self.browser.search(doubtful["Item"])[0]
        shown = re.search(rf"{doubtful['value']}probability ([\d.]+)", found)
        self.assertAlmostEqual(float(shown[1]), float(doubtful["probability"]), delta=0.006)
        interval = rows(run / "posterior/intervals/prevalence.csv")[0]
        ends = (f"{float(interval[end]):.3g}" for end in ("lower", "upper"))
        self.assertIn(" to ".join(ends), self.browser.texts(".table-block text"))

    def test_co_membership_is_dark_within_the_planted_blocks_alone(self):
        self.open(self.fit_case("blocks", "--keep-draws", 10))
        names = self.browser.texts(".together-block rect > title")
        dark = self.browser.evaluate(
            "[...document.querySelectorAll('.together-block path')].at(-1).getAttribute('d')"
        )
        pairs = {
            (names[int(row)], names[int(first) + i])
            for first, row, length in re.findall(r"M(\d+) (\d+)h(\d+)", dark)
            for i in range(int(length))
        }
        self.assertEqual(
            pairs, {(f"n{a}", f"n{b}") for a in range(18) for b in range(a % 3, 18, 3)}
        )

    def test_no_co_membership_is_drawn_from_pairs_of_contexts(self):
        model = self.model("""
            plate Side = 2
            plate Seat = 5
            plate Year
            data known(seat: Seat, year: Year, side: Side)
            for s in Seat { for y in Year { side[s, y] ~ Uniform(Side) } }
            for r in known { given side[r.seat, r.year] = r.side }
        """)
        known = [(seat, year, 1 + seat // 4) for seat in range(1, 6) for year in (1990, 1991)]
        data = self.table("known", csv_text("seat,year,side", known))
        run = self.fit(model, *data, "--keep-draws", 2)
        self.open(run)
        # The file pairs the years within each seat, and says nothing of two seats.
        self.assertEqual(set(column(run / "posterior/co_membership/side.csv", "Year_2")), {"1991"})
        self.assertEqual(self.browser.texts(".together-block"), [])
        self.assertEqual(len(self.browser.texts(".groups-block")), 1)

    def test_every_figure_saves_as_svg_that_stands_alone(self):
        self.open(self.legislature())
        files = self.browser.save_figures(self.folder / "saved")
        self.assertGreaterEqual(len(files), 6)
        for file in files:
            svg = ET.parse(file).getroot()
            self.assertEqual(svg.tag, "{http://www.w3.org/2000/svg}svg")
            self.assertTrue(svg.findall(".//{*}text"))
            self.assertNotRegex(file.read_text(), r"NaN|undefined|class=|href=|var\(")
        self.assertEqual(self.browser.faults(), [])

    def test_what_is_left_out_is_stated(self):
        rng = random.Random(1)
        tokens = [(f"d{i // 4}", f"w{rng.randrange(500)}") for i in range(4000)]
        self.open(
            self.fit("lda", "--set", "K=210", *self.table("tokens", csv_text("doc,word", tokens)))
        )
        self.assertEqual(len(self.browser.texts(".card")), 200)
        self.assertIn("These are the 200 largest of 210 clusters.", self.browser.texts(".note"))

    def test_a_damaged_run_is_refused_and_keeps_its_report(self):
        run = self.fit(*LDA, *self.table("tokens", TOKENS))
        self.gtm("report", run)
        (run / "estimates/phi.csv").write_text("Topic,Word,mean\n1\n")
        before = contents(run)
        self.assert_message(self.gtm("report", run, status=1).stderr, f"{run}/estimates/phi.csv:")
        self.assertEqual(contents(run), before)
        self.assertIn("nowhere", self.gtm("report", "nowhere", status=1).stderr)
