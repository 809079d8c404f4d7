"""Each option of input gives the results of a file that a script would have made."""

import json

from harness import LDA, LIKES, TOKENS, CommandTest, column, csv_text, manifest, results, rows

BILLS = """bill,kind,date,cost,title,text
b1,motion,1999-12-31,5,Adjourn,Procedure
b2,passage,2000-01-15,"12,5","Farms, food",Farm aid; US ;Food  stamps
b3,amendment,2000-03-01,,=Tanks,Defense
b4,passage,2001-06-30,100,Blank,
"""
TERMS = {
    "b1": ["procedure"],
    "b2": ["farm aid", "us", "food stamps"],
    "b3": ["defense"],
    "b4": [""],
}
VOTES = [
    ("b1", "dan", "nay"),
    ("b1", "cy", "yea"),
    ("b2", "ann", "yea"),
    ("b2", "bob", "nay"),
    ("b2", "cy", "yea"),
    ("b3", "bob", "yea"),
    ("b3", "ann", "yea"),
    ("b4", "cy", "nay"),
    ("b4", "ann", "yea"),
]
PEOPLE = "party,senator\nD,ann\nR,bob\nD,cy\nI,dan\nR,eve\n"
GT = ("gt", "--set", "T=2", "--set", "G=2")


class StudyTest(CommandTest):
    def study(self):
        self.write("bills.csv", BILLS)
        self.write("people.csv", PEOPLE)
        self.write("cast.csv", csv_text("bill,senator,vote", VOTES))
        return (
            *GT,
            *("--data", "votes=cast.csv", "--columns", "votes=bill,senator,vote"),
            *("--text", "words=bills.csv", "--columns", "words=bill,text", "--split", ";"),
        )

    def by_script(self, bills, senators=("ann", "bob", "cy", "dan")):
        votes = [vote for vote in VOTES if vote[0] in bills and vote[1] in senators]
        words = [(bill, term) for bill in bills for term in TERMS[bill]]
        return results(
            self.fit(
                *GT,
                *self.table("votes", csv_text("event,entity,choice", votes)),
                *self.table("words", csv_text("event,word", words)),
            )
        )

    def test_a_filter_carries_over_to_the_other_table(self):
        run = self.fit(*self.study(), "--where", "kind=amendment,passage")
        self.assertEqual(results(run), self.by_script(["b2", "b3", "b4"]))
        votes, words = manifest(run)["inputs"]
        self.assertEqual((votes["carried_over"], words["filtered"]), (2, 1))

    def test_a_file_of_labels_filters_too(self):
        labels = ("--labels", "Entity=people.csv", "--columns", "Entity=senator")
        run = self.fit(*self.study(), *labels, "--where", "party=D")
        self.assertEqual(results(run), self.by_script(list(TERMS), ("ann", "cy")))

    def test_kinds_of_condition(self):
        for conditions, kept in [
            (["kind != motion, Passage"], "b3"),
            (["date>=2000"], "b2, b3, b4"),
            (["date>2000"], "b4"),
            (["date=2000"], "b2, b3"),
            (["date>=2000-01-15", "date<2000-03"], "b2"),
            (["cost<=12.5"], "b1, b2"),
            (["cost!="], "b1, b2, b4"),
            (['words.title="Farms, food"'], "b2"),
            (["bill!=b1,b4"], "b2, b3"),
            (["event==b3"], "b3"),
        ]:
            with self.subTest(conditions):
                options = [f"--where={condition}" for condition in conditions]
                printed = self.gtm("check", *self.study(), *options).stdout
                self.assertRegex(printed, rf"Event: \d members? \({kept}\)")

    def test_conditions_that_are_wrong(self):
        self.write("kinds.csv", "senator,kind\nann,x\n")
        for options, status, phrase in [
            (["--where", "knid=passage"], 2, "`kind`"),
            (["--where", "kind=motion,pasage"], 2, "did you mean `passage`?"),
            (["--where", "date>2030"], 2, "no row meets this"),
            (["--where", "kind"], 2, "expected a column"),
            (["--where", "date<1/2/2000"], 2, "year first"),
            (["--where", "kind>3"], 1, 'bills.csv:2: error: column `kind` holds "motion"'),
            (["--where", "kind=motion", "--where", "date>2000"], 1, "no rows left"),
            (["--where", "kind=x", "--labels", "Entity=kinds.csv"], 2, "`Entity.kind`"),
            (["--labels", "Event=people.csv"], 1, "names no member of `Event`"),
            (["--labels", "Entty=people.csv"], 2, "did you mean `Entity`?"),
            (["--missing", "vot=9"], 2, "did you mean `vote`?"),
        ]:
            with self.subTest(options):
                self.assertIn(phrase, self.refused(*self.study(), *options, status=status))

    def test_labels_stand_beside_ids_and_change_nothing_else(self):
        plain = self.fit(*self.study())
        parties = ("--labels", "Entity=people.csv", "--columns", "Entity=senator,party")
        run = self.fit(*self.study(), *parties, "--labels", "Event=bills.csv")
        groups = rows(run / "latents/group.csv")
        self.assertEqual(list(groups[0])[:4], ["Entity", "party", "Topic", "value"])
        self.assertEqual([row.pop("party") for row in groups[::2]], ["I", "D", "D", "R"])
        topics = run / "latents/topic.csv"
        self.assertEqual(column(topics, "title"), ["Adjourn", "Farms, food", "'=Tanks", "Blank"])
        self.assertNotIn("text", rows(topics)[0])
        self.assertEqual(results(run)["trace.csv"], results(plain)["trace.csv"])
        self.assertIn("ann (D)", self.gtm("show", run).stdout)
        for first, second in [(run, plain), (plain, run)]:
            compared = json.loads(self.gtm("compare", first, second, "--json").stdout)
            self.assertEqual([(c["items"], c["vi"]) for c in compared], [(8, 0), (4, 0)])

    def test_a_party_in_two_spellings(self):
        fit = (*self.study(), "--labels", "Entity=people.csv", "--columns", "Entity=senator,party")
        self.write("people.csv", PEOPLE.replace("D,cy", "d,cy").replace("I,", "R,") + "R,fay\n")
        self.assert_message(self.refused(*fit), "people.csv:4:", '"D" and "d"', "--spellings merge")
        for choice, parties in (("merge", "RDDR"), ("keep", "RdDR")):
            run = self.fit(*fit, "--spellings", choice)
            self.assertEqual(column(run / "latents/group.csv", "party")[::2], list(parties))

    def test_equal_dates_and_timestamps_are_one_member(self):
        ids = ["2001-09-11", "2001-09-11 00:00:00", "2001-09-11T00:00:00.000"]
        ids += ["2001-09-11T00:00:00Z", "2001-09-10 20:30:00-03:30"]
        ids += ["2001-09-11 00:00:00.5", "2001-09-11 00:00:00.500", "2001-09-11 00:00:00 draft"]
        run = self.fit(*LDA, *self.table("tokens", csv_text("doc,word", [(i, "a") for i in ids])))
        expected = [ids[0]] * 3 + [ids[3]] * 2 + [ids[5]] * 2 + [ids[7]]
        self.assertEqual(column(run / "latents/z.csv", "doc"), expected)

    def test_a_node_with_no_link_is_counted_until_a_row_names_it(self):
        labels = ("--labels", "Node=" + self.write("nodes.csv", "node,age\na,1\nb,2\nc,3\n"))
        for last, phrase in (("", "1 id in it and in no table"), ("c,\n", "Node: 3 members")):
            edges = self.table("edges", "source,target\na,b\n" + last)
            self.assertIn(phrase, self.gtm("check", "sbm", *edges, *labels).stdout)

    def test_labels_stay_out_of_a_long_file(self):
        self.write("titles.csv", "doc,title\nd,First\nd,Second\n")
        counts = self.table("tokens", "doc,word,count\nd,a,100001\n", "--counts")
        run = self.fit(*LDA, *counts, "--labels", "Doc=titles.csv", sweeps=1)
        with (run / "latents/z.csv").open() as file:
            self.assertEqual(file.readline(), "doc,word,value,probability\n")
        self.assertEqual(column(run / "estimates/theta.csv", "title"), ["First; Second"] * 2)

    def test_rows_go_with_the_row_that_they_look_up(self):
        views = self.table("views", "post,liked\np1,1\np2,0\np3,1\n")
        for second, options in [("bob", ["--where", "author!=bob"]), ("", [])]:
            with self.subTest(options):
                posts = self.table("posts", f"post,author\np1,ann\np2,{second}\np3,ann\n")
                printed = self.gtm("check", self.model(LIKES), *posts, *views, *options).stdout
                self.assertIn("views: 2 rows from views.csv\n  1 row dropped with", printed)
                self.assertIn("Post: 2 members (p1, p3)", printed)


class MatrixTest(CommandTest):
    def wide(self, content):
        return "blockstructures", *self.table("votes", content, "--wide")

    def test_forms_of_a_matrix(self):
        long = "event,entity,choice\n9,ann,1\n10,ann,6\n9,bob,1\n11,bob,6\n10,cy,6\n11,cy,6\n"
        expected = results(self.fit("blockstructures", *self.table("votes", long)))
        body = "ann,1,6,9\nbob,1,,6\ncy,9,6,6\n"
        by_rows = ["--wide-rows", "votes=entity"]
        for content, options in [
            ("entity,9,10,11\n" + body, []),
            ("Roll calls,,,\n\nsenator,9,10,11\n" + body, ["--columns", "votes=call,senator,vote"]),
            (",9,10,11\n" + body, by_rows),
            (("9,10,11\n" + body).replace(",", "\t"), by_rows),
            ("9,10,11,entity\n1,6,9,ann\n1,,6,bob\n9,6,6,cy\n", []),
            (
                "entity,party,9,10,11\nann,D,1,6,9.0\nbob,D,1,,6\ncy,D,9,6,6\ndan,R,1,1,1\n",
                ["--wide-from", "votes=9", "--where", "party=D"],
            ),
        ]:
            with self.subTest(content):
                run = self.fit(*self.wide(content), "--missing", "9", *options)
                self.assertEqual(results(run), expected)

    def test_what_a_matrix_leaves_open(self):
        for content, phrase in [
            ("name,a,b\nann,y,n\n", "--wide-rows votes=entity"),
            ("entity,party,a,b\nann,D,y,n\nbob,R,n,y\n", "--wide-from votes=a"),
            ("entity,a,b,note\nann,y,n,ill\nbob,n,y,\n", "--wide-to votes=b"),
            ("entity,a,a\nann,y,n\n", "more than one column"),
        ]:
            with self.subTest(content):
                self.assert_message(self.refused(*self.wide(content)), "votes.csv:1:", phrase)

    def test_totals_are_not_data(self):
        matrix = self.table("tokens", "doc,a,total\nd,1,2\ne,3,0\nTotal,4,2\n", "--wide")
        self.assert_message(self.refused(*LDA, *matrix), "tokens.csv:4:", "--where 'doc!=Total'")
        self.assertIn(
            "tokens: 6 rows", self.gtm("check", *LDA, *matrix, "--where", "doc!=Total").stdout
        )


class FilesTest(CommandTest):
    def test_r_excel_and_other_encodings(self):
        pairs = [line.split(",") for line in TOKENS.splitlines()[1:]]
        numbered = "".join(f'"{i}","{doc}","{word}"\n' for i, (doc, word) in enumerate(pairs, 1))
        expected = results(self.fit(*LDA, *self.table("tokens", TOKENS)))
        for content, options in [
            ('"","doc","word"\n' + numbered, []),
            ('"doc","word"\n' + numbered, []),
            (('"doc","word"\n' + numbered).replace(",", " "), []),
            (("doc,word\n" + numbered).replace(",", "\t").replace('"', ""), []),
            ("sep=^\n" + TOKENS.replace(",", "^"), []),
            (TOKENS.encode("cp1252"), ["--encoding", "windows-1252"]),
            (TOKENS.encode("utf-16-le"), ["--encoding", "utf-16le"]),
            (TOKENS, ["--encoding", "windows-1252"]),
        ]:
            with self.subTest(content):
                run = self.fit(*LDA, *self.table("tokens", content), *options)
                self.assertEqual(results(run), expected)

    def test_a_comma_in_every_text_is_no_row_name(self):
        text = self.table("tokens", "doc,text\n1,cats, dogs\n2,fish, birds\n", "--text")
        self.assert_message(self.refused(*LDA, *text), "tokens.csv:2:", "needs quotes")

    def test_encodings_that_are_wrong(self):
        tokens = (*LDA, *self.table("tokens", TOKENS.encode("cp1252")))
        self.assert_message(self.refused(*tokens), "tokens.csv:6:", "--encoding")
        self.assertIn("not text in ascii", self.refused(*tokens, "--encoding", "ascii"))
        self.assertIn("no encoding", self.refused(*tokens, "--encoding", "klingon", status=2))

    def test_typesetting_makes_no_new_member(self):
        tokens = self.table("tokens", "doc,word\nO\u2019Neil\u00a0Jr,a\nO'Neil Jr,b\n")
        self.assertIn("Doc: 1 member (O\u2019Neil", self.gtm("check", *LDA, *tokens).stdout)
        tokens = self.table("tokens", "doc,word\nb12,a\n\uff42\uff11\uff12,b\n")
        self.assertIn("Doc: 1 member (b12)", self.gtm("check", *LDA, *tokens).stdout)

    def test_a_folder(self):
        for name in ["b.txt", "old/a.txt", "notes.pdf", ".hidden.txt"]:
            self.write("texts/" + name, "cat")
        self.write("titles.csv", "file,title\nb.txt,Bee\n")
        folder = (*LDA, "--text", "tokens=texts", "--labels", "Doc=titles.csv")
        found = rows(self.fit(*folder) / "latents/z.csv")
        self.assertEqual([(r["doc"], r["title"]) for r in found], [("b", "Bee"), ("old/a", "")])
        printed = self.gtm("check", *folder, "--where", "folder=old").stdout
        self.assertIn("Doc: 1 member (old/a)", printed)
        self.assertIn("1 file ignored", printed)


class VocabularyTest(CommandTest):
    TEXT = "doc,text\n1,rare rare cat all\n2,all cat dog\n3,all\n4,dog all\n"

    def test_document_frequency(self):
        kept = "doc,text\n1,cat\n2,cat dog\n3,\n4,dog\n"
        expected = results(self.fit(*LDA, *self.table("tokens", kept, "--text")))
        text = (*LDA, *self.table("tokens", self.TEXT, "--text"), "--stop-words", "none")
        for least, most in [("2", "3"), ("0.5", "50%")]:
            with self.subTest(least):
                run = self.fit(*text, "--min-df", least, "--max-df", most)
                self.assertEqual(results(run), expected)
        self.assertIn("leave `Word` empty", self.refused(*text, "--min-df", 5, status=2))
        self.assertIn("share", self.refused(*text, "--max-df", "1.5", status=2))

    def test_score_reuses_the_settings_but_not_the_filter(self):
        def text(lines):
            return self.table("tokens", ("doc,year,text\n" + lines).encode("cp1252"), "--text")

        run = self.fit(
            *LDA,
            *text("a,1999,Café tax|Law|X\nb,2001,War\n"),
            *("--split", "|", "--encoding", "cp1252", "--missing", "NA", "--where", "year<2000"),
            *("--stop-words", self.write("stop.txt", "# Too common\nlaw\n")),
        )
        new = text("c,2002,café tax|law|war\nd,2003,NA\n")
        (found,) = json.loads(self.gtm("score", run, *new, "--json").stdout)["tables"]
        self.assertEqual((found["rows"], found["skipped"]), (1, 1))
