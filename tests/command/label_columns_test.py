"""Which columns of --labels are stored."""

import shlex

from harness import LDA, CommandTest, column, contents, csv_text, rows

PEOPLE = [
    (i, f"t{i % 2}", 7_050_000 + 137 * i, f"person{i}@example.org", "no" if i == 7 else "yes")
    for i in range(1, 13)
]
HEADER = "doc,team,salary,email,consent"


class LabelColumnsTest(CommandTest):
    def write_inputs(self, header, people):
        tokens = [(person[0], word) for person in people for word in ("cat", "dog")]
        labels = self.write("people.csv", csv_text(header, people))
        return (*self.table("tokens", csv_text("doc,word", tokens)), "--labels", f"Doc={labels}")

    def get_label_names(self, directory):
        return list(rows(directory / "estimates/theta.csv")[0])[1:-2]

    def test_private_columns_reach_no_file(self):
        inputs = self.write_inputs(HEADER, PEOPLE)
        run = self.fit(*LDA, *inputs, "--where", "consent=yes", "--keep-draws", 2)
        self.gtm("report", run)
        newcomer = (13, "t1", 7_051_781, "person13@example.org", "yes")
        self.gtm("predict", run, *self.write_inputs(HEADER, [newcomer]))
        self.assertEqual(self.get_label_names(run), ["team"])
        self.assertEqual(self.get_label_names(run / "predictions"), ["team"])
        self.assertEqual(column(run / "predictions/latents/z.csv", "team"), ["t1", "t1"])
        for name, data in contents(run).items():
            for private in (b"@example.org", b"salary", b"7050137", b"7051781"):
                self.assertFalse(private in (data or b""), (name, private))

    def test_the_fit_gives_an_option_that_keeps_the_omitted_columns(self):
        inputs = self.write_inputs(HEADER.replace("email", '"e-mail, work"'), PEOPLE)
        message = self.gtm("fit", *LDA, *inputs, "--warmup", 0, "--sweeps", 1).stderr
        (line,) = (line for line in message.splitlines() if "left out" in line)
        self.assertIn("`salary`, `e-mail, work`, `consent` left out", line)
        run = self.fit(*LDA, *inputs, *shlex.split(line[line.index("--columns") :]))
        expected = ["team", "salary", "e-mail, work", "consent"]
        self.assertEqual(self.get_label_names(run), expected)

    def test_a_filter_reads_an_omitted_column(self):
        run = self.fit(*LDA, *self.write_inputs(HEADER, PEOPLE), "--where", "salary<7050300")
        self.assertEqual(set(column(run / "latents/z.csv", "doc")), {"1", "2"})
        self.assertEqual(self.get_label_names(run), [])

    def test_only_titles_and_shared_values_are_stored(self):
        for name, values, is_stored in (
            ("Title", "a b c", True),
            ("name", "a", True),
            ("LABEL", "a b", True),
            ("party", "D R D R", True),
            ("party", "D R D R D I", True),
            ("party", "D R D R" + " -" * 20, True),
            ("email", "a", False),
            ("email", "a b", False),
            ("email", "a a b", False),
            ("email", "a b c" + " -" * 20, False),
            ("email", "a a b b c" + " -" * 20, False),
            ("email", "a" + " none" * 20, False),
            ("email", "a b c" + " none unknown" * 20, False),
        ):
            with self.subTest(values):
                people = list(enumerate(value.strip("-") for value in values.split()))
                run = self.fit(*LDA, *self.write_inputs(f"doc,{name}", people))
                self.assertEqual(self.get_label_names(run), [name] if is_stored else [])
