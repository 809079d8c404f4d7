"""Data go in as Python holds them, and labels come back as they were given."""

import gtm
import numpy as np
import pandas as pd
from scipy import sparse
from support import DOCUMENTS, QUICKLY, Case, results

AWKWARD = [
    "007",
    "NA",
    "null",
    "nan",
    "=x",
    "'=x",
    "-1",
    "+a",
    "true",
    "new",
    'a,"b"',
    "a\nb",
    "é",
    "7",
]
COUNTS = np.array([[2, 1, 0, 0], [0, 0, 0, 0], [0, 3, 1, 0]])


class LabelTest(Case):
    def test_awkward_text_stays_text(self):
        tokens = pd.DataFrame({"doc": AWKWARD[::-1], "word": AWKWARD})
        run = self.topics(tokens)
        self.assert_same(run.latents["z"][["doc", "word"]], tokens)
        self.assertEqual(run.estimates["phi"]["Word"].tolist(), AWKWARD * 2)

    def test_ids_keep_their_type_through_save_and_load(self):
        for number, ids in enumerate(
            (
                pd.Series([30, -2, 30]),
                pd.Series(["30", "2", "30"]),
                pd.Series([2**63 - 1, 2**63 - 2, 5]),
                pd.Series([0.1, 2.0, 1e-20]),
                pd.Series([True, False, True]),
                pd.Series(
                    pd.to_datetime(
                        ["2001-09-11", "2001-09-12 08:30", "2020-01-01"], format="ISO8601"
                    )
                ),
            )
        ):
            with self.subTest(ids.dtype):
                tokens = pd.DataFrame({"doc": ids, "word": ["a", "b", "c"]})
                self.topics(tokens).save(f"run{number}")
                run = gtm.load(f"run{number}")
                self.assert_same(run.latents["z"][["doc", "word"]], tokens)
                joined = tokens.merge(run.estimates["theta"], left_on="doc", right_on="Doc")
                self.assertEqual(len(joined), 6)

    def test_a_file_gives_ints_only_where_nothing_is_lost(self):
        (self.work / "tokens.csv").write_text("doc,word\n1,007\n2,8\n")
        latents = self.topics("tokens.csv").latents["z"]
        self.assertEqual(latents[["doc", "word"]].values.tolist(), [[1, "007"], [2, "8"]])

    def test_nullable_and_categorical_columns(self):
        tokens = pd.DataFrame(
            {
                "doc": pd.array([1, None, 2, 2], dtype="Int64"),
                "word": pd.Categorical(["b", "a", None, "a"], ["unused", "a", "b"]),
            }
        )
        latents = self.topics(tokens).latents["z"]
        self.assertEqual(latents[["doc", "word"]].values.tolist(), [[1, "b"], [2, "a"]])

    def test_a_large_estimate_has_every_cell(self):
        words = [f"w{i}" for i in range(6000)]
        run = self.topics([words[:3000], words[3000:]], set={"K": 20}, sweeps=1)
        written = pd.read_csv(run.path / "estimates/phi.csv")
        self.assertLess(len(written), 20_000)
        phi = run.estimates["phi"].set_index(["Topic", "Word"])["mean"]
        self.assertEqual(phi.index.tolist(), [(k, word) for k in range(1, 21) for word in words])
        np.testing.assert_allclose(phi.groupby("Topic").sum(), 1, rtol=1e-5)
        listed = written.dropna().set_index(["Topic", "Word"])["mean"]
        self.assertEqual(phi[listed.index].tolist(), listed.tolist())

    def test_the_cells_that_are_put_back_have_their_labels(self):
        model = """plate Word
            data tokens(word: Word)
            data known(word: Word)
            p ~ Dirichlet(Word, 1)
            for n in tokens { observe n.word ~ Categorical(p) }"""
        words = np.arange(100_001)
        data = {"tokens": pd.DataFrame({"word": [0]}), "known": pd.DataFrame({"word": words})}
        glossary = pd.DataFrame({"word": words[1:], "twice": 2 * words[1:]})
        run = self.fit(model, data, labels={"Word": glossary}, columns={"Word": list(glossary)})
        self.assertEqual(len(pd.read_csv(run.path / "estimates/p.csv")), 2)
        p = run.estimates["p"]
        self.assertEqual(p["Word"].tolist(), words.tolist())
        self.assertEqual(p["twice"][[0, 1, 100_000]].tolist(), [pd.NA, 2, 200_000])
        np.testing.assert_allclose(p["mean"] * 100_002, 1 + (words == 0), rtol=1e-6)

    def test_draws_that_are_kept_as_an_array_are_a_frame_too(self):
        run = self.topics([["a", "b"] * 50_001], warmup=0, sweeps=100, keep_draws=100)
        self.assertTrue((run.path / "posterior/draws/z.npy").exists())
        last = run.draws["z"][["doc", "word", "chain1_sweep100"]]
        self.assertEqual(last.values.tolist(), run.latents["z"].iloc[:, :3].values.tolist())


class FormTest(Case):
    def test_token_lists(self):
        run = self.topics(DOCUMENTS)
        self.assertEqual(run.estimates["theta"]["Doc"].unique().tolist(), [0, 1, 2, 3])
        self.assertEqual(run.latents["z"].groupby("doc")["word"].agg(list)[3], DOCUMENTS[3])
        named = dict(zip("abcd", DOCUMENTS, strict=True))
        for documents in (named, pd.Series(named)):
            other = self.topics(documents).latents["z"]
            self.assertEqual("".join(other["doc"]), "aaaccdddd")
            self.assert_same(other.iloc[:, 1:], run.latents["z"].iloc[:, 1:])
        letters = self.topics([set("qwertyuiop")]).latents["z"]["word"]
        self.assertEqual("".join(letters), "eiopqrtuwy")
        predicted = run.predict({"tokens": {"fresh": ["cat"]}}, quiet=True)
        self.assertEqual(predicted.latents["z"]["doc"].tolist(), ["fresh"])

    def test_a_sparse_matrix_is_read_as_a_wide_frame_is(self):
        ids, words = ["x", "y", "z"], ["cat", "dog", "tax", "unused"]
        frame = pd.DataFrame(COUNTS, pd.Index(ids, name="doc"), words)
        expected = results((wide := self.topics(wide={"tokens": frame})).path)
        self.assertEqual(wide.latents["z"]["word"].tolist(), ["cat"] * 2 + ["dog"] * 4 + ["tax"])
        for cells in (sparse.csc_matrix(COUNTS), sparse.coo_array(COUNTS.astype(float))):
            run = self.topics(gtm.Matrix(cells, ids, words))
            self.assertEqual(results(run.path), expected)
        bare = self.topics(sparse.csr_array(COUNTS)).latents["z"]
        self.assertEqual(bare[["doc", "word"]].values.tolist()[-2:], [[2, 1], [2, 2]])

    def test_the_cells_of_a_sparse_matrix_fill_a_third_column(self):
        votes = sparse.csr_array(np.array([[1, 2, 0], [2, 2, 1]]))
        self.assertIn("5 rows", gtm.check("blockstructures", {"votes": votes}))

    def test_texts_with_every_option(self):
        bills = pd.DataFrame(
            {
                "bill": [1, 2, 3, 4, 5],
                "title": [
                    "tax;farm;act",
                    "tax;war;act",
                    "war;farm;act;the",
                    "war;tax",
                    "rare;act;tax",
                ],
                "party": ["D", "R, indep", "D", "X", "D"],
                "year": [1999, 2001, 2002, 2003, 2004],
            }
        )
        run = self.topics(
            text={"tokens": bills},
            labels={"Doc": bills},
            columns={"tokens": ["bill", "title"], "Doc": ["bill", "party", "year"]},
            where=["party!=X", "year>=1999"],
            split=";",
            stop_words=["farm"],
            min_df=2,
            max_df=0.9,
            missing={"party": ["R, indep"]},
            spellings="keep",
        )
        bills.to_csv("bills.csv", index=False)
        (self.work / "stop.txt").write_text("farm\n")
        arguments = """fit lda --set K=2 --text tokens=bills.csv --labels Doc=bills.csv --out run
            --columns tokens=bill,title --where party!=X --where year>=1999 --split ;
            --columns Doc=bill,party,year
            --stop-words stop.txt --min-df 2 --max-df 0.9 --spellings keep"""
        self.command(*arguments.split(), "--missing", 'party="R, indep"', *QUICKLY)
        self.assertEqual(results(run.path), results("run"))
        latents = run.latents["z"]
        self.assertEqual(set(latents["word"]), {"tax", "war"})
        self.assertEqual(latents["year"].tolist(), [1999, 2001, 2001, 2002, 2004])

    def test_a_list_of_texts_and_a_list_of_titles(self):
        run = self.topics(text={"tokens": ["The Cat.", "A dog"]}, labels={"Doc": ["=one", "two"]})
        rows = run.latents["z"][["doc", "label", "word"]].values.tolist()
        self.assertEqual(rows, [[0, "=one", "cat"], [1, "two", "dog"]])

    def test_an_index_of_row_numbers_is_not_taken_for_ids(self):
        frame = pd.DataFrame({"id": [3, 2], "cat": [1, 0], "dog": [0, 2]}, index=[2, 3])
        with self.assertRaisesRegex(gtm.Error, "could be the row numbers"):
            self.topics(wide={"tokens": frame}, wide_rows={"tokens": "doc"})
        with self.assertRaisesRegex(gtm.Error, "could be the row numbers"):
            self.topics(DOCUMENTS, labels={"Doc": frame})
        run = self.topics(wide={"tokens": frame}, columns={"tokens": ["id", "word"]})
        self.assertEqual(run.latents["z"]["doc"].tolist(), [3, 2, 2])

    def test_what_could_be_misread_is_refused(self):
        for tokens, phrase in (
            (["a text", "another"], "text="),
            (COUNTS, "from a ndarray"),
            (pd.DataFrame({"doc": [1], "word": [["a", "b"]]}), "explode"),
            (pd.DataFrame({"doc": [1], "term": ["a"]}), "no column is called `word`"),
            (pd.DataFrame({"doc": [], "word": []}), "no rows"),
            ([], "no rows"),
            ([("d", "cat"), ("e", "dog")], "could be rows"),
            ({"doc": [1, 1, 2], "word": ["a", "b", "c"]}, "could be a column"),
            ([[(0, 2)], [(1, 1)]], "cannot be a tuple"),
            ([["a\0b"]], "not UTF-8"),
            (gtm.Matrix(sparse.csr_array(COUNTS), columns=["a"]), "need 4 ids"),
            (sparse.csr_array(COUNTS / 2), "whole number"),
            (sparse.csr_array(-COUNTS), "0 or more"),
        ):
            with self.subTest(phrase), self.assertRaisesRegex(gtm.Error, phrase):
                self.topics(tokens)
