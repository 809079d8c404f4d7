"""Options that say how one table is read, and how `score` and `predict` reuse them."""

import json

from harness import LDA, TOKENS, CommandTest, column, results, rows

PAPERS = 'id,authors,text\np1,"Roe A.; Poe B.",The tax rose\np2,Poe B.,The tax fell\n'
TWO_TEXTS = """plate Doc, Word
data titles(doc: Doc, word: Word)
data bodies(doc: Doc, word: Word)
phi ~ Dirichlet(Word, 1)
for n in titles { observe n.word ~ Categorical(phi) }
for n in bodies { observe n.word ~ Categorical(phi) }
"""


class TableOptionsTest(CommandTest):
    def check(self, *arguments):
        return self.gtm("check", *arguments).stdout

    def score(self, run, *arguments):
        return json.loads(self.gtm("score", run, *arguments, "--json").stdout)

    def give_papers(self, content):
        name = self.write("papers.csv", content)
        return ("--text", f"tokens={name}", "--text", f"authors={name}")

    def fit_papers(self, *options):
        columns = ("--columns", "tokens=id,text", "--columns", "authors=id,authors")
        return self.fit("author-topic", *self.give_papers(PAPERS), *columns, *options)

    def test_new_data_reuse_the_split_and_stop_words_of_each_table(self):
        stop_words = ("--stop-words", "tokens=" + self.write("stop.txt", "rose"))
        run = self.fit_papers("--split", "authors=;", *stop_words)
        (self.folder / "stop.txt").unlink()
        self.gtm("predict", run, *self.give_papers("id,authors,text\np3,Roe A.,The tax rose\n"))
        predicted = rows(run / "predictions/latents/author.csv")
        found = [(row["word"], row["value"]) for row in predicted]
        self.assertEqual(found, [("the", "roe a."), ("tax", "roe a.")])

    def test_an_option_for_a_table_that_cannot_use_it_is_refused(self):
        tokens = self.table("tokens", TOKENS)
        for option, phrase in (
            (("--split", "token=;"), "no file is given for `token`"),
            (("--split", "tokens=;"), "not given with --text"),
            (("--join-rows", "tokens"), "not given with --text or --wide"),
            (("--recode", "wrd=a:b"), "did you mean `word`"),
            (("--recode", "word=a"), "COLUMN=VALUES:REPLACEMENT"),
            (("--recode", "word=a:b", "--recode", "word=a:c"), 'both replace "a"'),
            (("--min-df", "tokens=1", "--min-df", "tokens=2"), "one value for each table"),
        ):
            self.assertIn(phrase, self.refused(*LDA, *tokens, *option, status=2))

    def test_document_frequency_limits_of_one_table_leave_the_other_alone(self):
        titles = self.table("titles", "doc,word\n1,a\n1,b\n2,a\n2,c\n")
        bodies = self.table("bodies", "doc,word\n1,b\n2,d\n")
        summary = self.check(self.model(TWO_TEXTS), *titles, *bodies, "--min-df", "titles=2")
        self.assert_message(
            summary, "titles: 2 rows", "bodies: 2 rows", "Word: 3 members (a, b, d)"
        )

    def test_recoding_comes_before_missing_values_and_filters(self):
        clean = self.fit(*LDA, *self.table("tokens", "doc,word\n1,x\n1,x\n2,a:b\n"))
        tokens = self.table("tokens", "doc,word\n1,1\n1,2.0\n1,9\n2,x\n2,7\n")
        rules = ("word=1,2:x", 'word=x:"a:b"', "tokens.word=9:", "word=7:y")
        options = [part for rule in rules for part in ("--recode", rule)]
        run = self.fit(*LDA, *tokens, *options, "--where", "word!=y")
        self.assertEqual(results(run), results(clean))
        recoded = self.score(run, *self.table("tokens", "doc,word\n1,2\n"))
        self.assertEqual(recoded, self.score(clean, *self.table("tokens", "doc,word\n1,x\n")))

    def test_recoding_reaches_the_cells_and_headings_of_a_matrix_and_the_words_of_a_text(self):
        matrix = self.table("ratings", "item,ann,bo\n1,1,2\n2,3,1\n", "--wide")
        summary = self.check(
            "dawid-skene", *matrix, "--recode", "label=1,2:low", "--recode", "rater=bo:cy"
        )
        self.assert_message(summary, "Label: 2 members (low, 3)", "Rater: 2 members (ann, cy)")
        text = self.table("tokens", "doc,text\n1,Taxes and tax\n", "--text")
        self.assertIn(
            "Word: 1 member (tax)", self.check("lda", *text, "--recode", "word=TAXES:tax")
        )

    def test_composite_ids_stay_distinct_and_join_labels(self):
        tokens = self.table("tokens", "a,b,word\n1,12,x\n11,2,x\np+q,r,x\np,q+r,x\n1,,x\n")
        labels = ("--labels", "Doc=" + self.write("titles.csv", "b,a,title\n2,11,Second\n"))
        run = self.fit("unigrams", *tokens, "--columns", "tokens=a+b,word", *labels)
        documents = rows(run / "latents/topic.csv")
        self.assertEqual([row["Doc"] for row in documents], ["1+12", "11+2", "p\\+q+r", "p+q\\+r"])
        self.assertEqual([row["title"] for row in documents], ["", "Second", "", ""])

    def test_a_plus_joins_texts_unless_a_column_has_that_name(self):
        text = self.table("tokens", "c++,title,body\n1,cat,dog\n2,,owl\n", "--text")
        summary = self.check("lda", *text, "--columns", "tokens=c++,title+body")
        self.assert_message(summary, "Doc: 2 members", "Word: 3 members (cat, dog, owl)")

    def test_row_numbers_count_filtered_rows_and_join_labels(self):
        text = self.table("tokens", "text,title,year\ncat,A,1\n\ndog,B,2\nowl,C,2\n", "--text")
        options = ("--columns", "tokens=@row,text", "--labels", "Doc=tokens.csv")
        run = self.fit("unigrams", *text, *options, "--where", "tokens.year=2")
        documents = [(row["Doc"], row["title"]) for row in rows(run / "latents/topic.csv")]
        self.assertEqual(documents, [("2", "B"), ("3", "C")])

    def test_other_new_files_refer_to_new_positions(self):
        lines = ("--lines", "tokens=" + self.write("docs.txt", "cat dog\nowl dog\n"))
        run = self.fit("author-topic", *lines, *self.table("authors", "doc,author\n1,ann\n2,bo\n"))
        labels = ("--labels", "Doc=" + self.write("titles.csv", "line,title\n2,Second\n"))
        self.gtm(
            "predict", run, *lines, *self.table("authors", "doc,author\n1,bo\n2,ann\n"), *labels
        )
        found = {(row["doc"], row["value"]) for row in rows(run / "predictions/latents/author.csv")}
        self.assertEqual(found, {("new-1", "bo"), ("new-2", "ann")})

    def test_a_link_that_could_name_a_position_or_a_fitted_node_is_refused(self):
        data = ("--lines", "words=" + self.write("docs.txt", "cat\ndog\n"))
        data += self.table("links", "source,target\n1,2\n")
        message = self.gtm("score", self.fit("sbt", *data), *data, status=1).stderr
        self.assert_message(message, "links.csv:2:", "or the new one at that position")

    def test_a_file_without_header_has_any_separator_and_no_unread_column(self):
        clean = results(self.fit("sbm", *self.table("edges", "source,target\n1,2\n2,30\n")))
        for text in (
            "1;2\r\n2;30\r\n",
            "% a, b\n\n 1   2 \n 2  30\n",
            "1|2\n2|30",
            "1,2,\n2,30,\n",
        ):
            run = self.fit("sbm", *self.table("edges", text), "--no-header", "edges")
            self.assertEqual(results(run), clean)
        self.assertEqual(self.score(run, *self.table("edges", "30 1\n"))["tables"][0]["rows"], 1)
        for text, phrase in (
            ("1 2 5\n2 3 0\n", "has 3 columns"),
            ("a;1,5\nb;2,5\n", "sep=;"),
            ("source,target\n1,2\n", "this line is a header"),
            ("Title\n1,2\n2,3\n", "most rows have 2"),
            ("Title,\n1,2\n2,3\n", "--skip-rows edges=1"),
            ("Title,\n,\na,b\nb,c\n", "--skip-rows edges=1"),
        ):
            self.assertIn(
                phrase, self.refused("sbm", *self.table("edges", text), "--no-header", "edges")
            )

    def test_a_matrix_is_refused_with_units_a_total_or_no_ids(self):
        for model, table, text, phrase in (
            (
                "dp-gaussians",
                "values",
                "item,a,b\nunit,cm,cm\nx,1,2\ny,3,4\n",
                "--skip-rows values=1",
            ),
            ("dp-gaussians", "values", "item,a,b\nTotal,4,6\nx,1,2\ny,3,4\n", '"Total"'),
            ("dp-gaussians", "values", "item,a,b,Sum\nx,1,2,3\ny,3,4,7\n", '"Sum"'),
            ("dp-gaussians", "values", "a,b\n5.1,2\n4.9,3\n", "could hold ids, or cells"),
            ("dawid-skene", "ratings", "item,a,b\nx,1,0\ny,1,1\nTotal,2,1\n", '"Total"'),
        ):
            matrix = (*self.table(table, text, "--wide"), "--wide-rows", f"{table}=item")
            self.assertIn(phrase, self.refused(model, *matrix))

    def test_an_item_with_no_usable_row_keeps_its_row_in_the_results(self):
        for model, table, text in (
            ("dawid-skene", "ratings", "item,rater,label\na,r,1\nb,,1\nc,r,\n"),
            ("latent-class", "answers", "person,question,answer\na,q,1\nb,,1\nc,q,\n"),
            ("dp-gaussians", "values", "item,feature,value\na,f,1\nb,,1\nc,f,\n"),
        ):
            (latents,) = (self.fit(model, *self.table(table, text)) / "latents").iterdir()
            self.assertEqual([next(iter(row.values())) for row in rows(latents)], ["a", "b", "c"])

    def test_a_repeated_author_or_recipient_counts_once(self):
        tokens = "{},word\nd,cat\nd,dog\ne,cat\n"
        for model, table, header, other_tables in (
            ("author-topic", "authors", "doc,author", ()),
            (
                "author-recipient-topic",
                "recipients",
                "message,recipient",
                self.table("messages", "message,author\nd,x\ne,x\n"),
            ),
        ):
            data = (*self.table("tokens", tokens.format(header.split(",")[0])), *other_tables)
            once, twice = (
                results(
                    self.fit(model, *data, *self.table(table, f"{header}\nd,a\nd,b\ne,b\n{more}"))
                )
                for more in ("", "d,a\n")
            )
            self.assertEqual(once, twice)

    def test_mmsb_refuses_linked_pairs_alone(self):
        dyads = "source,target,linked\na,b,1\nb,c,1\n"
        self.assertIn("unlinked pairs", self.refused("mmsb", *self.table("dyads", dyads)))
        run = self.fit("mmsb", *self.table("dyads", dyads + "a,c,0\n"))
        self.assertEqual(len(column(run / "latents/sender.csv", "value")), 3)

    def test_a_requirement_in_a_loop_names_the_row_that_fails_it(self):
        model = self.model(
            "data days(n: int)\nrequire ~ Gamma(1, 1)\n"
            "for d in days {\n  ## Counts are small.\n  require d.n < 5\n"
            "  observe d.n ~ Poisson(require)\n}"
        )
        message = self.refused(model, *self.table("days", "n\n1\n7\n"))
        self.assert_message(message, "days.csv:3:", "Counts are small.", "`d.n < 5`")
