"""gtm explain, as a reader and a typesetter meet it."""

import re
import subprocess
import xml.etree.ElementTree as ET

from harness import COIN, GTM, LDA, REPOSITORY, TOKENS, CommandTest

AWKWARD = """
## 100% <b>bold</b> & \\input{x} $5 #1 _a_ | "q" 日本語 café
param K = 2
plate Topic = K
plate Doc, Word
data tokens(doc: Doc, word: Word)
for k in Topic {
  word_mix[k] ~ Dirichlet(Word, 0.5)
}
for n in tokens {
  z[n] ~ Uniform(Topic)
  observe n.word ~ Categorical(word_mix[z[n]])
}
"""


class ExplainTest(CommandTest):
    def explain(self, *arguments):
        return self.gtm("explain", *arguments).stdout

    def typeset(self, *arguments):
        self.gtm("explain", *arguments, "--out", "handout.tex", "--force")
        self.assertNotIn("Overfull", self.pdflatex("handout.tex"))

    def test_lda_is_the_formula_of_griffiths_and_steyvers(self):
        tex = re.sub(r"\s", "", self.explain("lda", "--brief", "--format", "latex"))
        self.assertIn(
            r"\frac{n_{k,w_{i}}^{-i}+\beta}{n_{k,{\bullet}}^{-i}+W\beta}\times"
            r"\frac{n_{d_{i},k}^{-i}+\alpha}{n_{d_{i},{\bullet}}^{-i}+K\alpha}",
            tex,
        )

    def test_a_chain_corrects_both_the_count_and_its_total(self):
        text = self.explain("hmm", "--brief")
        self.assertIn("+ α + [z[i−1] = k, z[i+1] = k]", text)
        self.assertIn("+ Kα + [z[i−1] = k]", text)

    def test_every_shipped_model_fits_a_terminal_and_a_page(self):
        models = sorted((REPOSITORY / "models").glob("*.gtm"))
        self.assertGreater(len(models), 10)
        for model in models:
            with self.subTest(model.stem):
                lines = self.explain(model).replace("\u0302", "").splitlines()
                self.assertLessEqual(max(map(len, lines)), 80)
                self.assertIn("$$", self.explain(model, "--format", "markdown"))
                page = self.explain(model, "--format", "html").replace("&nbsp;", " ")
                self.assertNotRegex(page, r"<script|<link|src=|href=")
                for formula in re.findall(r"<math.*?</math>", page):
                    ET.fromstring(formula)
                self.typeset(model)

    def test_the_diagram_has_an_arrow_for_each_dependence(self):
        text = self.explain("lda")
        for line in ("θ[d] ← α", "z[i] ← θ[d]", "w[i] (observed) ← φ[k], z[i]", "φ[k] ← β"):
            self.assertIn(line + "\n", text)
        svg = ET.fromstring(self.explain("lda", "--diagram"))
        shapes = [child.tag.split("}")[1] for child in svg]
        self.assertEqual([shapes.count(s) for s in ("rect", "ellipse", "path")], [3, 4, 5])

    def test_the_worked_example_can_be_checked_by_hand(self):
        text = self.explain(*LDA, "--brief", "--at", 2, *self.table("tokens", TOKENS))
        self.assertIn("w[i] = dog", text)

        def row(title):
            found = re.search(rf"^  {re.escape(title)} +([\d.]+) +([\d.]+)$", text, re.M)
            return [float(cell) for cell in found.groups()]

        self.assertEqual(sum(row("n⁻ⁱ[k,·]")), 6)
        counts = zip(row("n⁻ⁱ[k,w[i]]"), row("n⁻ⁱ[k,·]"), row("n⁻ⁱ[d[i],k]"), strict=True)
        weights = [(word + 0.01) / (total + 0.04) * (doc + 0.1) for word, total, doc in counts]
        for weight, shown in zip(weights, row("probability"), strict=True):
            self.assertAlmostEqual(weight / sum(weights), shown, places=4)

    def test_zeros_rule_candidates_out(self):
        labels = self.table("labels", "doc,label\nd1,x\nd1,y\nd2,z\nd3,z\n")
        text = self.explain("labelled-lda", *self.table("tokens", TOKENS), *labels)
        self.assertIn("probability 0, if (d[l], k) ∉ labels.", " ".join(text.split()))
        self.assertRegex(text, r"\n  k +x +y\n")

    def test_a_block_model_is_counted_and_costed_by_its_edges(self):
        # Its 400 million pairs would outlast the timeout.
        edges = "source,target\n" + "".join(f"{i},{i + 1}\n" for i in range(19_999))
        text = self.explain("sbm", "--set", "K=1", *self.table("edges", edges))
        self.assertIn("O(I K² + N)", text)
        self.assertRegex(text, r"\n  s⁻ⁱ\[g,1\] +19998\n")
        failures = re.search(r"\n  f⁻ⁱ\[g,1\] +(\S+)\n", text)[1]
        self.assertEqual(failures, str(19_999 * 19_998 - 19_998))

    def test_users_text_stays_text(self):
        data = self.table("tokens", "doc,word\nd,<i>a_b$%\\x\nd,語\n")
        arguments = (self.model(AWKWARD), *data)
        page = self.explain(*arguments, "--format", "html")
        self.assertNotRegex(page, "<b>|<i>")
        self.assertIn("&#60;b&#62;bold", page)
        self.assertIn(r"\<b\>bold", self.explain(*arguments, "--format", "markdown"))
        self.typeset(*arguments)

    def test_var_picks_one_variable(self):
        text = self.explain("gt", "--var", "group")
        self.assertEqual(re.findall(r"The conditional of (\S+)", text), ["g[s,t]"])
        message = self.gtm("explain", "gt", "--var", "grup", status=2).stderr
        self.assertIn("did you mean `group`", message)

    def test_a_model_with_no_latent_variable_has_its_integral_and_mean(self):
        text = self.explain(self.model(COIN))
        self.assertIn("∫", text)
        self.assertIn("Posterior means", text)

    def test_a_sampled_param_has_its_density_and_support(self):
        text = self.explain(self.model(COIN.replace("a = 2", "a = 2 ~ Gamma(2, 1)")))
        self.assertIn("Draw a with density a exp(−a) where 0 < a.", text)

    def test_a_file_is_replaced_only_on_request(self):
        self.write("notes.md", "mine")
        self.gtm("explain", "lda", "--out", "notes.md", status=1)
        self.assertEqual((self.folder / "notes.md").read_text(), "mine")
        self.gtm("explain", "lda", "--out", "notes.md", "--force")
        self.assertIn("```mermaid", (self.folder / "notes.md").read_text())

    def test_out_may_be_a_pipe_or_a_device(self):
        expected = self.explain("lda")
        self.assertEqual(self.gtm("explain", "lda", "--out", "/dev/stdout").stdout, expected)
        self.assertEqual(self.gtm("explain", "lda", "--out", "/dev/stderr").stderr, expected)
        self.gtm("explain", "lda", "--out", "/dev/null")

    def test_out_appends_to_a_redirected_descriptor(self):
        log = self.folder / self.write("log.txt", "first\n")
        with log.open("a") as file:
            command = [GTM, "explain", "lda", "--out"]
            subprocess.run([*command, "/dev/stdout"], stdout=file, check=True)
            descriptor = file.fileno()
            subprocess.run([*command, f"/dev/fd/{descriptor}"], pass_fds=[descriptor], check=True)
        self.assertEqual(log.read_text(encoding="utf-8"), "first\n" + 2 * self.explain("lda"))

    def test_an_instance_past_the_end_is_refused(self):
        data = self.table("tokens", TOKENS)
        self.assertIn("7 instances", self.gtm("explain", *LDA, *data, "--at", 8, status=2).stderr)
