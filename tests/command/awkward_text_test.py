"""Users' text stays text in every output, whatever it would mean there."""

import csv
import io
import re
import xml.etree.ElementTree as ET

from browser import Browser
from harness import CommandTest

MARKUP = [
    "</script><b>bold</b><!--",
    '<img src=x onerror="console.error(1)">',
    "]]>&amp; 'single' \"double\"",
    "\\input{x}\\\\ $5 $ 100% #1 ^^41 ~_{",
    "{data} {0} @style@ ${x}",
    "`|` ``` [a](b) *c*",
    '"];n0-->n1;end',
]
FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)"]
CONTROLS = "a\x1b[31m\x07\x08b"
UNICODE_CONTROLS = "c\x9b31m\u202ed\u2067e"
LABELS = [*MARKUP, *FORMULAS, CONTROLS, UNICODE_CONTROLS, "two\n\n# lines", "\u200fשלום 語"]
DOC = " ".join([*MARKUP, *FORMULAS, CONTROLS, UNICODE_CONTROLS])

MODEL = f"""## {DOC}
## {DOC}
param K = 3
## {DOC}
plate Topic = K
plate Doc, Word
rate ~ Beta(1, 1)
## {DOC}
data tokens(doc: Doc, word: Word)
for k in Topic {{
  ## {DOC}
  phi[k] ~ Dirichlet(Word, 0.5)
  next[k] ~ Dirichlet(Topic, 0.1)
  for d in Doc {{ side[d, k] ~ Bernoulli(rate) }}
}}
for d in Doc {{
  theta[d] ~ Dirichlet(Topic, 0.5)
  after[d] ~ Uniform(Topic)
}}
for n in tokens {{
  ## {DOC}
  z[n] ~ Categorical(next[after[n.doc]])
  observe n.word ~ Categorical(phi[z[n]])
}}
"""

NAME = "=<b>$%\\'\""
COLUMNS = ["=<b>$%\\", "@</script>\x1b[1m"]
RAW_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f]"
RAW_UNICODE_CONTROL = "[\x80-\x9f\u202a-\u202e\u2066-\u2069]"


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


class AwkwardTextTest(CommandTest):
    def setUp(self):
        super().setUp()
        tokens = [(doc, word) for i, doc in enumerate(LABELS) for word in LABELS[i % 3 :: 3]]
        notes = [(doc, f"{doc} title", LABELS[i % 2 * 7]) for i, doc in enumerate(LABELS)]
        self.arguments = (
            self.write(NAME + ".gtm", MODEL),
            *("--data", "tokens=" + self.write(NAME + ".csv", as_csv([COLUMNS, *tokens]))),
            *("--columns", "tokens=" + ",".join(COLUMNS)),
            *(
                "--labels",
                "Doc=" + self.write("notes.csv", as_csv([["doc", *COLUMNS[::-1]], *notes])),
            ),
            *("--columns", "Doc=doc," + ",".join(COLUMNS[::-1])),
        )

    def fit_all(self):
        return self.gtm(
            "fit", *self.arguments, "--warmup", 0, "--sweeps", 8, "--keep-draws", 4, "--out", NAME
        )

    def explain(self, *options):
        return self.gtm("explain", *self.arguments, "--var", "z", *options).stdout

    def printed(self):
        """All that reaches a terminal, by command."""
        done = {
            "fit": self.fit_all(),
            "show": self.gtm("show", NAME),
            "report": self.gtm("report", NAME),
            "compare": self.gtm("compare", NAME, NAME),
            "predict": self.gtm("predict", NAME, *self.arguments[1:5], "--out", CONTROLS),
            "check": self.gtm("check", *self.arguments),
            "wrong column": self.gtm("check", *self.arguments[:3], status=1),
        }
        done["wrong file"] = self.gtm("check", CONTROLS + ".gtm", status=1)
        printed = {name: each.stdout + each.stderr for name, each in done.items()}
        for form in ("text", "markdown", "latex", "html"):
            printed[form] = self.explain("--format", form)
        return printed

    def test_nothing_drives_the_terminal_not_even_the_name_of_a_file(self):
        name = NAME + CONTROLS
        self.arguments = (self.write(name + ".gtm", MODEL), *self.arguments[1:])
        texts = self.printed()
        texts["fit to a folder"] = self.gtm(
            "fit", *self.arguments, "--warmup", 0, "--out", name
        ).stderr
        for command, text in texts.items():
            with self.subTest(command):
                self.assertNotRegex(text, f"{RAW_CONTROL}|{RAW_UNICODE_CONTROL}")

    def test_no_cell_is_a_formula(self):
        self.fit_all()
        cells = set()
        for path in (self.folder / NAME).rglob("*.csv"):
            with path.open(encoding="utf-8", newline="") as file:
                cells.update(cell for row in csv.reader(file) for cell in row)
        signed = {cell for cell in cells if cell.startswith(("=", "+", "-", "@", "\t", "\r"))}
        self.assertEqual(
            {cell for cell in signed if not re.fullmatch(r"-[\d.]+(e.\d+)?", cell)}, set()
        )
        self.assertEqual({*MARKUP, *("'" + cell for cell in FORMULAS)} - cells, set())

    def test_pages_and_their_figures_show_it_as_written(self):
        self.fit_all()
        self.gtm("report", NAME)
        self.write("handout.html", self.explain("--format", "html"))
        browser = Browser()
        self.addCleanup(browser.close)
        for page in ("handout.html", f"{NAME}/report.html"):
            browser.open(self.folder / page)
            text = browser.evaluate("document.body.innerText")
            for label in MARKUP:
                self.assertIn(label, text)
            self.assertEqual(browser.texts("img"), [])
            self.assertNotIn("bold", browser.texts("b"))
            self.assertEqual(browser.faults(), [])
        self.assertNotRegex(text, RAW_UNICODE_CONTROL)
        for label in MARKUP + FORMULAS:
            self.assertTrue(browser.search(label)[0].startswith(label))
        figures = [ET.parse(file) for file in browser.save_figures(self.folder / "saved")]
        self.assertIn(MARKUP[0], {each.text for svg in figures for each in svg.iter()})
        self.assertEqual(browser.faults(), [])
        ET.fromstring(self.gtm("explain", self.arguments[0], "--diagram").stdout)

    def test_latex_typesets_it(self):
        for instance in (1, 37, 60):
            tex = self.explain("--format", "latex", "--at", instance)
            self.assertNotIn("\\input{x}", tex)
            self.write("handout.tex", tex)
            self.pdflatex("handout.tex")

    def test_markdown_and_its_diagram_keep_their_structure(self):
        plain = self.gtm(
            "explain", self.write("m.gtm", MODEL.replace(DOC, "x")), "--format", "markdown"
        )
        text = self.explain("--format", "markdown", "--at", 72)
        text += self.gtm("explain", self.arguments[0], "--format", "markdown").stdout
        self.assertNotRegex(text, r"(?<!\\)<(b>|img|/script)|(?<!\\)\[a\]\(b\)|\n# lines")
        fences = re.compile(r"^```mermaid\n(.*?)^```$", re.M | re.S)
        self.assertEqual(fences.findall(text), fences.findall(plain.stdout))
        self.assertEqual(len(fences.findall(text)), 1)
