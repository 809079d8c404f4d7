"""--text and --stop-words."""

from harness import LDA, CommandTest, column, manifest, results, rows

STORY = 'doc,text\nd1,"The cat, and THE dog."\nd2,A dog of Rome\n'


class TextTest(CommandTest):
    def words(self, text, *options):
        run = self.fit(*LDA, *self.table("tokens", text, "--text"), *options)
        return column(run / "latents/z.csv", "word")

    def test_text_gives_the_results_of_its_words_as_rows(self):
        split = self.fit(*LDA, *self.table("tokens", STORY, "--text"))
        listed = self.fit(
            *LDA, *self.table("tokens", "doc,word\nd1,cat\nd1,dog\nd2,dog\nd2,rome\n")
        )
        self.assertEqual(results(split), results(listed))

    def test_stop_words_are_counted(self):
        done = self.gtm("fit", *LDA, *self.table("tokens", STORY, "--text"), "--out", "run")
        self.assertIn("5 stop words dropped", done.stderr)
        (source,) = manifest(self.folder / "run")["inputs"]
        self.assertEqual(source["stop_words_dropped"], 5)

    def test_no_stop_words(self):
        self.assertEqual(
            self.words(STORY, "--stop-words", "none"),
            ["the", "cat", "and", "the", "dog", "a", "dog", "of", "rome"],
        )

    def test_a_file_of_stop_words_replaces_the_english_list(self):
        self.assertEqual(
            self.words(STORY, "--stop-words", self.write("stop.txt", "Dog\r\nthe\r\n")),
            ["cat", "and", "a", "of", "rome"],
        )

    def test_missing_file_of_stop_words(self):
        tokens = self.table("tokens", STORY, "--text")
        self.assert_message(self.refused(*LDA, *tokens, "--stop-words", "stop.txt"), "stop.txt:")

    def test_japanese_is_split_without_spaces(self):
        self.assertEqual(
            self.words("doc,text\nd,東京の大学で猫を研究\n"),
            ["東京", "の", "大学", "で", "猫", "を", "研究"],
        )

    def test_case_is_folded_beyond_ascii(self):
        self.assertEqual(
            self.words("doc,text\nd,ΔΝΑ δνα Straße STRASSE\n"), ["δνα", "δνα", "strasse", "strasse"]
        )

    def test_texts_without_words_keep_their_ids_and_get_the_prior(self):
        text = "doc,text\nfull,cat dog\nblank,\nstops,of the\none,cat\n"
        theta = rows(self.fit(*LDA, *self.table("tokens", text, "--text")) / "estimates/theta.csv")
        self.assertEqual([row["Doc"] for row in theta[::2]], ["full", "blank", "stops", "one"])
        for row in theta[2:6]:
            self.assertAlmostEqual(float(row["mean"]), 0.5)

    def test_texts_given_as_data_get_advice(self):
        message = self.refused(*LDA, *self.table("tokens", STORY))
        self.assert_message(message, "tokens.csv:1:", "--text tokens=tokens.csv")
