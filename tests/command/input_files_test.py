"""Tables as people and spreadsheets save them, and what is said about those that are wrong."""

import gzip
import re
import shlex

from harness import COIN, LDA, LIKES, TOKENS, CommandTest, column, results, rows

HEIGHTS = """
plate Person
data heights(person: Person, height: real)
p ~ NormalInverseGamma(0, 1, 1, 1)
for n in heights {
  observe n.height ~ Normal(p)
}
"""

VISITS = """
data days(visits: int)
rate ~ Gamma(1, 1)
for n in days {
  observe n.visits ~ Poisson(rate)
}
"""


class SavedFormsTest(CommandTest):
    def test_every_form_gives_the_results_of_the_clean_file(self):
        lines = TOKENS.splitlines()
        forms = {
            "gzip.csv.gz": gzip.compress(TOKENS.encode()),
            "tabs.tsv": TOKENS.replace(",", "\t"),
            "tabs.tsv.gz": gzip.compress(TOKENS.replace(",", "\t").encode()),
            "semicolons.csv": TOKENS.replace(",", ";"),
            "bom.csv": TOKENS.encode("utf-8-sig"),
            "utf16.txt": TOKENS.replace(",", "\t").encode("utf-16"),
            "crlf.csv": TOKENS.replace("\n", "\r\n"),
            "no_last_newline.csv": TOKENS.rstrip(),
            "title.csv": "Words of three documents, by hand\n\n" + TOKENS,
            "empty_rows.csv": TOKENS.replace("d2,fish", "\n,\nd2,fish") + ",\n\n",
            "header_case.csv": TOKENS.replace("doc,word", "Doc, WORD"),
            "quoted.csv": re.sub(r"[^,\n]+", r'"\g<0>"', TOKENS),
            "decomposed.csv": TOKENS.replace("é", "e\u0301"),
            "other_columns.csv": "".join(
                "{1},note,{0}\n".format(*line.split(",")) for line in lines
            ),
        }
        clean = self.fit(*LDA, *self.table("tokens", TOKENS))
        self.assertEqual(
            [f"{row['doc']},{row['word']}" for row in rows(clean / "latents/z.csv")], lines[1:]
        )
        for name, content in forms.items():
            with self.subTest(name):
                run = self.fit(*LDA, "--data", f"tokens={self.write(name, content)}")
                self.assertEqual(results(run), results(clean))

    def test_a_missing_file_with_a_long_name_is_named(self):
        name = "a_name_too_long_to_be_kept_inside_a_string.csv"
        self.assert_message(
            self.refused("lda", "--data", f"tokens={name}"), f"{name}:", "cannot open"
        )

    def test_decimal_commas_go_with_semicolons(self):
        model = self.model(HEIGHTS)
        points = self.fit(model, *self.table("heights", "person,height\na,1.5\nb,1.750\nc,-0.25\n"))
        commas = self.fit(model, *self.table("heights", "person;height\na;1,5\nb;1,750\nc;-0,25\n"))
        self.assertEqual(results(commas), results(points))
        self.assertAlmostEqual(float(column(commas / "estimates/p.csv", "mean")[0]), 3 / 4)

    def test_wide_digits_and_spaces_between_thousands(self):
        def span(*heights):
            content = "person;height\n" + "".join(f"p;{height}\n" for height in heights)
            return self.model(HEIGHTS), *self.table("heights", content)

        printed = self.gtm("check", *span("-1\u00a0234\u202f567,5", "\uff11\uff12 500")).stdout
        self.assertIn("runs from -1234567.5 to 12500", printed)
        for two_numbers in ("1 50", "1 5000", "1,5 000"):
            self.assert_message(self.refused(*span(two_numbers)), "heights.csv:2:", two_numbers)

    def test_a_row_of_units_is_no_document(self):
        counts = self.table("tokens", "doc,word,count\n-,,-\nd,a,2\n", "--counts")
        self.assert_message(self.refused(*LDA, *counts), "tokens.csv:2:", '`count` holds "-"')

    def test_spellings_of_bools(self):
        tosses = self.table("tosses", "heads\ntrue\nTRUE\nyes\n1\nFalse\nno\n0\n")
        run = self.fit(self.model(COIN), *tosses)
        self.assertAlmostEqual(float(column(run / "estimates/p.csv", "mean")[0]), 6 / 12)

    def test_counts_stand_for_rows(self):
        listed = self.fit(*LDA, *self.table("tokens", "doc,word\nd,a\nd,a\nd,a\nd,b\n"))
        counted = self.fit(
            *LDA, *self.table("tokens", "doc,word,count\nd,a,3\nd,c,0\nd,b,1\n", "--counts")
        )
        self.assertEqual(results(counted), results(listed))

    def test_labels_are_never_numbers_or_missing_values(self):
        labels = ["true", "null", "nan", "007", "7", "7.0", "2048", "1000000000"]
        tokens = "doc,word\n" + "".join(f"{label},{label}\n" for label in labels)
        run = self.fit("lda", "--set", "K=1", *self.table("tokens", tokens))
        self.assertEqual(column(run / "estimates/phi.csv", "Word"), labels)
        self.assertEqual(column(run / "estimates/theta.csv", "Doc"), labels)

    def test_a_row_is_looked_up_by_its_key(self):
        run = self.fit(
            self.model(LIKES),
            *self.table("posts", "post,author\np1,ann\np2,bob\np3,ann\n"),
            *self.table("views", "post,liked\np3,1\np2,0\np1,1\n"),
        )
        means = {row["Author"]: float(row["mean"]) for row in rows(run / "estimates/p.csv")}
        self.assertAlmostEqual(means["ann"], 3 / 4)
        self.assertAlmostEqual(means["bob"], 1 / 3)


class LongFilesTest(CommandTest):
    """Files that are read in many blocks."""

    ROWS = 40_000

    def test_characters_and_quoted_line_breaks_span_blocks(self):
        words = [f"é\n語{row % 7}" for row in range(self.ROWS)]
        text = "doc,word\r\n" + "".join(f'd,"{word}"\r\n' for word in words)
        for encoding in ["utf-8", "utf-16"]:
            with self.subTest(encoding):
                name = self.write(f"{encoding}.csv", text.encode(encoding))
                run = self.fit(*LDA, "--data", f"tokens={name}")
                self.assertEqual(column(run / "latents/z.csv", "word"), words)
        message = self.refused(*LDA, *self.table("tokens", text + "d\r\n"))
        self.assert_message(message, f"tokens.csv:{2 * self.ROWS + 2}:", "1 field")

    def test_late_quotes_between_tabs_are_quoting_only_if_all_can_be(self):
        start = "doc\tword\n" + "document\tword\n" * self.ROWS + 'd\t"a"\n'
        for end, expected in [("d\tb\n", ["a", "b"]), ('d\t5"\n', ['"a"', '5"'])]:
            with self.subTest(end):
                run = self.fit(*LDA, *self.table("tokens", start + end))
                self.assertEqual(column(run / "latents/z.csv", "word")[-2:], expected)

    def test_a_fault_of_the_whole_file_is_reported_before_a_bad_row(self):
        text = b"doc,word\nd\n" + b"document,word\n" * self.ROWS + b"d,caf\xe9\n"
        message = self.refused(*LDA, "--data", f"tokens={self.write('a.csv', text)}")
        self.assert_message(message, f"a.csv:{self.ROWS + 3}:", "not UTF-8")
        cut = gzip.compress(b"\xe9\n" + text)[:-12]
        message = self.refused(*LDA, "--data", f"tokens={self.write('a.csv.gz', cut)}")
        self.assert_message(message, "a.csv.gz:", "cut short")

    def test_a_duplicate_among_sparse_keys(self):
        votes = "event,entity,choice\n" + "".join(
            f"e{row},s{row % 997},y\n" + ("\n" if row % 100 == 0 else "") for row in range(2000)
        )
        message = self.refused("blockstructures", *self.table("votes", votes + "e150,s150,n\n"))
        self.assert_message(message, "votes.csv:2022:", "duplicate key", "line 154")


class FaultsTest(CommandTest):
    def test_missing_file(self):
        message = self.refused(*LDA, "--data", "tokens=absent.csv")
        self.assert_message(message, "absent.csv:", "No such file")

    def test_the_columns_option_that_is_printed_works_when_pasted(self):
        clean = self.fit(*LDA, *self.table("tokens", TOKENS))
        for header in ["doc_id,words", "Doc ID,word", "Docs,word.name"]:
            with self.subTest(header):
                tokens = self.table("tokens", TOKENS.replace("doc,word", header))
                message = self.refused(*LDA, *tokens)
                self.assert_message(message, "tokens.csv:1:", "no column is called")
                option = shlex.split(re.search(r"--columns .*", message)[0])
                self.assertEqual(results(self.fit(*LDA, *tokens, *option)), results(clean))

    def test_a_count_column_is_not_ignored_in_silence(self):
        tokens = self.table("tokens", "doc,word,count\nd,a,3\nd,b,1\n")
        message = self.refused(*LDA, *tokens)
        self.assert_message(message, "tokens.csv:1:", "--counts tokens=tokens.csv")
        run = self.fit(*LDA, *tokens, "--columns", "tokens=doc,word")
        self.assertEqual(column(run / "latents/z.csv", "word"), ["a", "b"])

    def test_malformed_rows(self):
        for row, cause in [
            ("d2,b,c", "3 fields"),
            ("d2", "1 field"),
            ('d2,"b', "quote"),
            ("doc,word", "the header stands here again"),
        ]:
            with self.subTest(row):
                tokens = self.table("tokens", f"doc,word\nd1,a\n{row}\nd3,a\n")
                self.assert_message(self.refused(*LDA, *tokens), "tokens.csv:3:", cause)

    def test_line_numbers_count_titles_blank_lines_and_quoted_line_breaks(self):
        text = 'Title\r\n\r\ndoc,word\r\nd1,"a\r\nb"\r\n\r\nd2,b,c\r\n'
        message = self.refused(*LDA, *self.table("tokens", text))
        self.assert_message(message, "tokens.csv:7:", "3 fields")

    def test_gzip_cut_short(self):
        name = self.write("tokens.csv.gz", gzip.compress(TOKENS.encode())[:-12])
        message = self.refused(*LDA, "--data", f"tokens={name}")
        self.assert_message(message, "tokens.csv.gz:", "cut short")

    def test_duplicate_key(self):
        votes = self.table("votes", "event,entity,choice\ne1,ann,y\ne1,bob,n\ne1,ann,n\n")
        message = self.refused("blockstructures", *votes)
        self.assert_message(message, "votes.csv:4:", "duplicate key", '"e1"', '"ann"', "line 2")

    def test_bad_bool(self):
        message = self.refused(self.model(COIN), *self.table("tosses", "heads\n1\n2\n"))
        self.assert_message(message, "tosses.csv:3:", "`heads`", '"2"', "true or false")

    def test_negative_poisson(self):
        message = self.refused(self.model(VISITS), *self.table("days", "visits\n3\n0\n-1\n"))
        self.assert_message(message, "days.csv:4:", "Poisson", ">= 0", "-1")

    def test_fraction_in_a_column_of_whole_numbers(self):
        message = self.refused(self.model(VISITS), *self.table("days", "visits\n3\n2.5\n"))
        self.assert_message(message, "days.csv:3:", '"2.5"', "whole number")

    def test_a_comma_that_may_separate_thousands(self):
        heights = self.table("heights", 'person,height\na,"1,750"\n')
        message = self.refused(self.model(HEIGHTS), *heights)
        self.assert_message(message, "heights.csv:2:", '"1,750"', "thousands")

    def test_negative_count(self):
        tokens = self.table("tokens", "doc,word,count\nd,a,1\nd,b,-2\n", "--counts")
        self.assert_message(self.refused(*LDA, *tokens), "tokens.csv:3:", '"-2"', "0 or more")

    def test_failed_lookup(self):
        message = self.refused(
            self.model(LIKES),
            *self.table("posts", "post,author\np1,ann\n"),
            *self.table("views", "post,liked\np1,1\np9,0\n"),
        )
        self.assert_message(message, "views.csv:3:", "`posts`", '"p9"')
