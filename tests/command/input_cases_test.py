"""The files in tests/input_cases: each is read correctly, or refused with the cause."""

import re
import shlex
import shutil

from harness import REPOSITORY, CommandTest, column, rows

VOTES = "--data votes=votes.csv --columns votes=rollnumber,icpsr,cast_code"


class InputCaseTest(CommandTest):
    def load_case(self, name):
        shutil.copytree(REPOSITORY / "tests/input_cases" / name, self.folder, dirs_exist_ok=True)

    def assert_sizes(self, arguments, **expected):
        """Checks the members of plates and the rows of tables, and returns the summary."""
        summary = self.gtm("check", *shlex.split(arguments)).stdout
        sizes = dict(re.findall(r"^(\w+): (\d+) (?:member|row)", summary, re.MULTILINE))
        self.assertEqual({name: int(sizes[name]) for name in expected}, expected, summary)
        return summary

    def assert_refused(self, arguments, location, *phrases):
        message = self.refused(*shlex.split(arguments))
        self.assert_message(message, location, *phrases)
        return message

    def test_adjacency_headers_renamed_by_r(self):
        self.load_case("adjacency-headers-renamed-by-r")
        for name, node_count, edge_count in (("numbers.csv", 4, 6), ("names.csv", 3, 4)):
            arguments = f"sbm --wide edges={name}"
            self.assert_refused(arguments, f"{name}:1:", "headings", "differ from its row ids")
            arguments += " --columns edges=@row,target"
            self.assert_sizes(arguments, Node=node_count, edges=edge_count)

    def test_biterm_gives_the_topic_shares_of_each_document(self):
        self.load_case("biterm-no-document-topics")
        run = self.fit("biterm", "--set", "K=2", "--text", "tokens=posts.csv", warmup=50, sweeps=20)
        shares = {}
        for row in rows(run / "estimates/shares.csv"):
            shares.setdefault(row["Doc"], []).append(float(row["mean"]))
        fruit = shares["d1"].index(max(shares["d1"]))
        self.assertGreater(shares["d3"][fruit], 0.9)
        self.assertLess(shares["d2"][fruit], 0.1)
        self.assertEqual(shares["d4"], [0.5, 0.5])
        for document_shares in shares.values():
            self.assertAlmostEqual(sum(document_shares), 1)

    def test_composite_event_id(self):
        self.load_case("composite-event-id")
        arguments = "blockstructures " + VOTES.replace("rollnumber", "congress+rollnumber")
        self.assertIn("(1+1, 2+1)", self.assert_sizes(arguments, Event=2, Entity=2, votes=4))

    def test_count_column_ignored(self):
        self.load_case("count-column-ignored")
        self.assert_refused("lda --data tokens=counts.csv", "counts.csv:1:", "`n`", "--counts")
        self.assert_sizes("lda --counts tokens=counts.csv", tokens=28)
        summary = self.assert_sizes(
            "lda --data tokens=counts.csv --columns tokens=doc,word", tokens=3
        )
        self.assertIn("`n` is not read", summary)
        self.assert_sizes("sbm --data edges=weights.csv", edges=2, Node=4)
        arguments = "dawid-skene --wide ratings=patterns.csv --wide-rows ratings=item"
        option = "--columns ratings=item,rater,label,n"
        self.assert_refused(arguments, "patterns.csv:1:", "`n`", option)
        self.assert_sizes(f"{arguments} {option}", Item=50, Rater=3, Label=2, ratings=150)

    def test_duplicate_document_ids(self):
        self.load_case("duplicate-document-ids")
        arguments = "lda --text tokens=posts.csv"
        self.assert_refused(arguments, "posts.csv:3:", "on line 2 too", "--join-rows tokens")
        self.assert_sizes(arguments + " --columns tokens=@row,text", Doc=3, tokens=6)
        self.assert_sizes(arguments + " --join-rows tokens", Doc=2, tokens=6)

    def test_edge_list_without_header(self):
        self.load_case("edge-list-without-header")
        arguments = "sbm --data edges=edges.csv"
        message = self.assert_refused(arguments, "edges.csv:1:", "--no-header edges")
        self.assertNotIn("edges=5,6", message)
        for names in ("5,6", "1,2"):
            self.assert_refused(f"{arguments} --columns edges={names}", "edges.csv:", "--no-header")
        self.assert_sizes(arguments + " --no-header edges --columns edges=2,1", Node=6, edges=6)
        for name, size in (("edges.csv", 6), ("spaces.txt", 4), ("snap.txt", 4)):
            self.assert_sizes(f"sbm --data edges={name} --no-header edges", Node=size, edges=size)
        self.assert_sizes("sbm --data edges=comments.txt", Node=4, edges=3)

    def test_extra_stop_words(self):
        self.load_case("extra-stop-words")
        arguments = "lda --lines tokens=docs.txt --stop-words english --stop-words "
        for extra in ("extra.txt", "tokens=extra.txt"):
            summary = self.assert_sizes(arguments + extra, tokens=4)
            self.assertIn("(mail, came, well, known)", summary)

    def test_float_ids_do_not_join_labels(self):
        self.load_case("float-ids-do-not-join-labels")
        arguments = f"blockstructures {VOTES} --labels Entity=members.csv"
        self.assert_refused(arguments, "members.csv:1:", "--spellings merge")
        run = self.fit(*shlex.split(arguments), "--spellings", "merge")
        self.assertEqual(column(run / "latents/group.csv", "name"), ["Ann Roe", "Bo Poe"])
        truth = self.write("truth.csv", "Entity,group\n102,a\n101,b\n")
        comparison = self.gtm("compare", run, truth, "--spellings", "merge", "--json").stdout
        self.assertRegex(comparison, r'"items": ?2')

    def test_graph_formats_not_named(self):
        self.load_case("graph-formats-not-named")
        for extension in ("net", "gml", "graphml", "mtx"):
            self.assert_sizes(f"sbm-undirected --data edges=graph.{extension}", Node=3, edges=2)
            self.assert_sizes(f"sbm --data edges=graph.{extension}", Node=3, edges=4)
        self.assert_refused("sbm --data edges=table.parquet", "table.parquet:", "Parquet", "CSV")

    def test_lines_heldout_id_collision(self):
        self.load_case("lines-heldout-id-collision")
        run = self.fit("lda", "--set", "K=2", "--lines", "tokens=train.txt", warmup=50, sweeps=20)
        by_line, by_id = (
            self.gtm("score", run, *files, "--json").stdout
            for files in (("--lines", "tokens=test.txt"), ("--text", "tokens=test.csv"))
        )
        self.assertEqual(by_line, by_id)
        self.assertAlmostEqual(float(re.search(r'"perplexity": ?([\d.]+)', by_line)[1]), 3.44, 1)
        self.gtm("predict", run, "--lines", "tokens=test.txt")
        saw = max(
            (row for row in rows(run / "estimates/phi.csv") if row["Word"] == "saw"),
            key=lambda row: float(row["mean"]),
        )
        shares = {
            row["Doc"]: round(float(row["mean"]), 2)
            for row in rows(run / "predictions/estimates/theta.csv")
            if row["Topic"] == saw["Topic"]
        }
        self.assertEqual(shares, {"new-1": 0.99, "new-2": 0.99})

    def test_matrix_without_id_column(self):
        self.load_case("matrix-without-id-column")
        for model, table, name, row_column, sizes in (
            ("lda", "tokens", "dtm.csv", "doc", {"Doc": 5, "Word": 4, "tokens": 16}),
            ("dawid-skene", "ratings", "ratings.csv", "item", {"Item": 5, "ratings": 15}),
            ("sbm", "edges", "adjacency.csv", "source", {"Node": 4, "edges": 6}),
        ):
            arguments = f"{model} --wide {table}={name} --wide-rows {table}={row_column}"
            message = self.assert_refused(arguments, f"{name}:4:", "too")
            self.assert_sizes(f"{arguments} {re.search(r'--columns [^ ]*', message)[0]}", **sizes)

    def test_paired_votes_need_recoding(self):
        self.load_case("paired-votes-need-recoding")
        arguments = f"blockstructures --set G=3 {VOTES}"
        arguments += " --recode cast_code=1,2,3:yea --recode cast_code=4,5,6:nay"
        self.assert_sizes(arguments, Choice=2)
        run = self.fit(*shlex.split(arguments), warmup=200, sweeps=50)
        groups = column(run / "latents/group.csv", "mode")
        self.assertEqual(groups, 6 * groups[:1] + 6 * groups[-1:])
        self.assertNotEqual(groups[0], groups[-1])

    def test_seed_words_match_no_token(self):
        self.load_case("seed-words-match-no-token")
        arguments = "seeded-lda --set K=2 --text tokens=docs.csv --data seeds=seeds.csv"
        self.assertRegex(self.assert_sizes(arguments, Word=17), 'warning: .*"interest rates"\n')
        run = self.fit(*shlex.split(arguments), warmup=50)
        seeded = {
            (row["Topic"], row["Word"])
            for row in rows(run / "estimates/phi.csv")
            if float(row["mean"]) > 0.2
        }
        expected = {("1", "tax"), ("1", "banks"), ("1", "banking"), ("2", "nato"), ("2", "army")}
        self.assertEqual(seeded, expected)

    def test_split_applies_to_all_tables(self):
        self.load_case("split-applies-to-all-tables")
        arguments = (
            "author-topic --text tokens=papers.csv --columns tokens=id,abstract"
            " --text authors=papers.csv --columns authors=id,authors --split 'authors=;'"
        )
        self.assert_sizes(arguments, Author=3, authors=5, tokens=12, Word=10)

    def test_structured_file_as_lines(self):
        self.load_case("structured-file-as-lines")
        for option, name, format_name in (
            ("--text", "corpus.mallet", "MALLET"),
            ("--lines", "corpus.mallet", "MALLET"),
            ("--lines", "corpus.ldac", "LDA-C"),
            ("--lines", "posts.jsonl", "JSON Lines"),
        ):
            self.assert_refused(f"lda {option} tokens={name}", f"{name}:", format_name)
        mallet = "--text tokens=corpus.mallet --no-header tokens --columns tokens=1,3"
        self.assert_sizes(f"lda {mallet}", Doc=2, tokens=5)
        self.assert_sizes("lda --counts tokens=corpus.ldac", Doc=2, Word=3, tokens=10)
        self.assert_sizes("lda --text tokens=posts.jsonl --columns tokens=id,text", Doc=2, tokens=4)

    def test_suggested_columns_are_wrong(self):
        self.load_case("suggested-columns-are-wrong")
        for arguments, placeholders, names, sizes in (
            ("dawid-skene --data ratings=crowd.csv", "ratings=ITEM,RATER,label",
             "ratings=task,worker,label", {"Item": 3, "Rater": 2}),
            ("lda --counts tokens=terms.csv", "tokens=DOC,WORD,count",
             "tokens=document,term,count", {"Doc": 2, "Word": 3}),
            ("lda --text tokens=reviews.csv", "tokens=DOC,text", "tokens=@row,text", {"Doc": 3}),
        ):  # fmt: skip
            self.assert_refused(arguments, "  help:", f"--columns {placeholders}")
            self.assert_refused(f"{arguments} --columns {placeholders}", "  help:", "no column")
            self.assert_sizes(f"{arguments} --columns {names}", **sizes)

    def test_survey_export_extra_header_rows(self):
        self.load_case("survey-export-extra-header-rows")
        arguments = (
            "latent-class --wide answers=survey.csv --wide-rows answers=person"
            " --wide-from answers=Q1 --wide-to answers=Q2"
        )
        self.assert_refused(arguments, "survey.csv:2:", "lines 2 and 3", "--skip-rows answers=2")
        self.assert_sizes(arguments + " --skip-rows answers=2", Person=3, Answer=2, answers=6)
        as_text = "lda --text tokens=survey.csv --columns tokens=ResponseId,Q1"
        self.assert_refused(as_text, "survey.csv:2:", "lines 2 and 3")

    def test_text_table_without_id(self):
        self.load_case("text-table-without-id")
        message = self.assert_refused(
            "lda --text tokens=reviews.csv", "reviews.csv:1:", "@row,text"
        )
        self.assertNotIn("--lines", message)
        self.assert_refused("lda --lines tokens=reviews.csv", "reviews.csv:", "this is a table")
        self.assert_sizes(
            "lda --text tokens=reviews.csv --columns tokens=@row,text", Doc=3, tokens=6
        )

    def test_total_row_in_real_matrix(self):
        self.load_case("total-row-in-real-matrix")
        arguments = "dp-gaussians --wide values=values.csv"
        self.assert_refused(arguments, "values.csv:5:", '"Total"', "--where 'item!=Total'")
        self.assert_sizes(arguments + " --where 'item!=Total'", Item=3, values=6)
