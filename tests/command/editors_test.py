"""Keeps the TextMate grammar in step with the parser's."""

import json
import re
import unittest

from harness import REPOSITORY

EDITORS = REPOSITORY / "editors"
GRAMMAR = json.loads((EDITORS / "gtm.tmLanguage.json").read_text())


def scope_of(word, line):
    """The scope of the first rule that matches exactly this word of the line."""
    for rule in GRAMMAR["patterns"]:
        found = re.compile(rule["match"]).match(line, line.index(word))
        if found and found[0] == word:
            return rule["name"]
    return ""


class EditorsTest(unittest.TestCase):
    def test_keywords_are_the_parsers(self):
        parser = (REPOSITORY / "compiler/syntax/grammar.hpp").read_text()
        highlighted = {
            word
            for rule in GRAMMAR["patterns"]
            if rule["name"].startswith("keyword.")
            for choices in re.findall(r"\(([\w|]+)\)", rule["match"])
            for word in choices.split("|")
        }
        self.assertEqual(highlighted, set(re.findall(r'(?:Word|OfParameter)<"(\w+)">', parser)))

    def test_columns_and_longer_names_are_not_keywords(self):
        self.assertIn("keyword", scope_of("count", "count ends[z[n]]"))
        for line in ("data rows(count: int)", "observe n.count ~ Poisson(r)", "let recount = 1"):
            self.assertEqual(scope_of("count", line), "", line)

    def test_the_package_names_the_grammar(self):
        (entry,) = json.loads((EDITORS / "package.json").read_text())["contributes"]["grammars"]
        self.assertEqual(entry["scopeName"], GRAMMAR["scopeName"])
        self.assertTrue((EDITORS / entry["path"]).is_file())
