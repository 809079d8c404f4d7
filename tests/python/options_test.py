"""Options for one table, positions in new data, and tables from Polars and Arrow."""

import datetime
import unittest
from importlib.util import find_spec
from pathlib import Path

import gtm
import pandas as pd
from scipy import sparse
from support import DOCUMENTS, Case, results

LONG_ID = 2**62 + 1
COLUMNS = {
    "doc": [LONG_ID, LONG_ID + 1, None, LONG_ID],
    "word": ["dog", "NA", "cat", None],
    "day": [datetime.date(2001, 9, 11), None, datetime.date(2020, 1, 1), None],
}


class OptionsTest(Case):
    def get_words(self, run):
        return list(run.latents["z"]["word"])

    def test_options_take_a_value_for_each_table(self):
        texts = {
            "tokens": ["The tax rose", "The tax fell"],
            "authors": ["Roe A.; Poe B.", "Poe B."],
        }
        options = {"split": {"authors": ";"}, "min_df": {"tokens": 2}}
        run = self.fit("author-topic", text=texts, stop_words={"tokens": ["tax"]}, **options)
        self.assertEqual(self.get_words(run), ["the", "the"])
        self.assertEqual(set(run.estimates["theta"]["Author"]), {"roe a.", "poe b."})

    def test_stop_lists_add_up(self):
        Path("extra.txt").write_text("cat\n")
        text = {"tokens": ["the cat dog english owl"]}
        run = self.topics(text=text, stop_words=["english", Path("extra.txt"), ["dog"]])
        self.assertEqual(self.get_words(run), ["english", "owl"])
        run = self.topics(text=text, stop_words=["english", "dog"])
        self.assertEqual(self.get_words(run), ["the", "cat", "owl"])

    def test_recode_takes_a_mapping_or_the_commands_form(self):
        tokens = pd.DataFrame({"doc": 1, "word": [1.0, 2.0, 6.0, 9.0]})
        for recode in (
            {"word": {(1, 2): "a,b", 6: "c", 9: None}},
            {"word": ['1,2:"a,b"', "6:c", "9:"]},
            ['word=1,2:"a,b"', "word=6:c", "word=9:"],
        ):
            self.assertEqual(
                self.get_words(self.topics(tokens, recode=recode)), ["a,b", "a,b", "c"]
            )

    def test_ids_come_from_row_numbers_or_several_columns(self):
        frame = pd.DataFrame(
            {"year": [1, 1], "number": [1, 2], "text": ["cat", "dog"]}, index=[7, 7]
        )
        for id_name, expected in (("@row", [1, 2]), ("year+number", ["1+1", "1+2"])):
            run = self.topics(text={"tokens": frame}, columns={"tokens": [id_name, "text"]})
            self.assertEqual(list(run.latents["z"]["doc"]), expected)

    def test_a_file_may_have_no_header(self):
        Path("edges.txt").write_text("1 2\n2 3\n")
        for no_header in ("edges", ["edges"]):
            run = self.fit("sbm", {"edges": "edges.txt"}, no_header=no_header)
            self.assertEqual(list(run.latents["block"]["Node"]), [1, 2, 3])

    def test_positions_name_new_documents_and_ids_do_not(self):
        run = self.topics(DOCUMENTS)
        for options, new_count in (
            ({"data": {"tokens": [["cat"]]}}, 1),
            ({"data": {"tokens": pd.Series([["cat"]])}}, 1),
            ({"text": {"tokens": ["cat"]}}, 1),
            ({"data": {"tokens": gtm.Matrix(sparse.eye(1), columns=["cat"])}}, 1),
            ({"data": {"tokens": {0: ["cat"]}}}, 0),
            ({"data": {"tokens": gtm.Matrix(sparse.eye(1), [0], ["cat"])}}, 0),
        ):
            self.assertEqual(run.score(**options, quiet=True)["new_members"].item(), new_count)
        theta = run.predict({"tokens": [["cat"], ["tax"], []]}, quiet=True).estimates["theta"]
        self.assertEqual(list(theta["Doc"].unique()), ["new-0", "new-1", "new-2"])

    def test_positions_of_nodes_and_words_keep_their_meaning(self):
        run = self.fit("sbm", {"edges": sparse.eye(3, k=1)})
        score = run.score({"edges": sparse.eye(3, k=-1)}, quiet=True)
        self.assertEqual((score["rows"].item(), score["new_members"].item()), (2, 0))
        score = self.topics(sparse.eye(3)).score({"tokens": sparse.eye(3)}, quiet=True)
        self.assertEqual((score["rows"].item(), score["new_members"].item()), (3, 3))


class ForeignTableTest(Case):
    def assert_reads_as_pandas(self, table):
        frame = pd.DataFrame({**COLUMNS, "doc": pd.array(COLUMNS["doc"], "Int64")})
        for columns in (["doc", "word"], ["day", "word"]):
            expected, actual = (
                self.topics(source, columns={"tokens": columns}) for source in (frame, table)
            )
            self.assertEqual(results(actual.path), results(expected.path))
            self.assert_same(actual.latents["z"], expected.latents["z"])

    @unittest.skipUnless(find_spec("polars"), "needs polars")
    def test_polars(self):
        import polars as pl

        frame = pl.DataFrame(COLUMNS)
        for table in (frame, frame.lazy(), frame.with_columns(pl.col("word").cast(pl.Categorical))):
            self.assert_reads_as_pandas(table)
        expected, actual = self.topics(DOCUMENTS), self.topics(pl.Series(DOCUMENTS))
        self.assertEqual(results(actual.path), results(expected.path))

    @unittest.skipUnless(find_spec("pyarrow"), "needs pyarrow")
    def test_arrow_and_parquet(self):
        import pyarrow as pa
        from pyarrow import parquet

        table = pa.table(COLUMNS)
        parquet.write_table(table, "tokens.parquet")
        for source in (table, table.to_batches()[0], "tokens.parquet"):
            self.assert_reads_as_pandas(source)
        Path("broken.parquet").write_bytes(b"PAR1")
        with self.assertRaisesRegex(gtm.Error, "broken.parquet: error: cannot read"):
            self.topics("broken.parquet")
