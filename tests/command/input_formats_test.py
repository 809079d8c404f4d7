"""JSON Lines, GraphML, GML, Pajek, Matrix Market and LDA-C give the rows of the equivalent CSV."""

import gzip
import json
import re

from harness import CommandTest, column, manifest, rows

# Each latent's file lists the rows of its table.
LINKS = """plate Node
data edges(source: Node, target: Node)
for i in Node { node[i] ~ Uniform(Node) }
for n in edges { row[n] ~ Uniform(Node) }
"""
DIRECTED_GRAPHS = {
    "graph.graphml": """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="d0" for="node" attr.name="name"><default>none</default></key>
  <graph edgedefault="directed">
    <edge source="é" target="a &amp; b"/>
    <node id="é"><data key="d0">Eve</data></node>
    <node id="a &amp; b"/> <node id="c"/> <node id="alone"/>
    <edge source="a &amp; b" target="c" directed="false"/>
  </graph>
</graphml>""",
    "graph.gml": """Creator "a [program]"
graph [ # a comment
  node [ id 7 label "&#233;" name "Eve" graphics [ x 1.5 fill "#fff" ] ]
  node [ id 8 label "a &amp; b" ] node [ id 9 label "c" ] node [ id 0 label "alone" ]
  edge [ source 7 target 8 ] edge [ target 9 source 8 ] edge [ source 9 target 8 ]
  directed 1
]""",
    "graph.net": """% a comment
*Network example
*Vertices 4
 1 "é" 0.1 0.2
 2 "a & b"
 3 c
 4 "alone"
*ARCS
 1 2 1 c Blue
*Edgeslist
 2 3
""",
    "matrix.net": '*Vertices 4\n1 é\n2 "a & b"\n3 c\n4 alone\n'
    "*Matrix\n0 1 0 0\n0 0 1 0\n0 1 0 0\n0 0 0 0\n",
}
MATRIX_BANNER = "%%MatrixMarket matrix coordinate integer general\n"
MALFORMED_FILES = [
    ("a.graphml", '<graphml><graph><node id="a"/>\n<edge source="a" target="b"/></graph></graphml>',
     2, "not declared"),
    ("a.graphml", '<graphml><graph><node id="a"/>\n<node id="a"/></graph></graphml>', 2, "too"),
    ("a.graphml", '<graphml><graph>\n<node id="a">', 2, "not valid GraphML"),
    ("a.graphml", "<graphml><graph/>\n<graph/></graphml>", 2, "second graph"),
    ("a.graphml", "<graphml>" + "<a>" * 100_000, 1, "limit of 100"),
    ("a.gml", "graph [ " + "a [ " * 100_000, 1, "limit of 100"),
    ("a.gml", "graph [\nnode [ id 1 ]", 1, "never closed"),
    ("a.gml", "graph [\nedge [ source 1 ] ]", 2, "missing"),
    ("a.net", "*Vertices 2\n*Arcs\n1 3\n", 3, "from 1 to 2"),
    ("a.net", "*Vertices 2\n*Partition\n", 2, "`*partition`"),
    ("a.net", "*Vertices 2\n*Matrix\n0 1\n1\n", 4, "need 4"),
    ("a.mtx", MATRIX_BANNER + "2 2 2\n1 2 1\n", 2, "declares 2 entries"),
    ("a.mtx", MATRIX_BANNER + "2 2 1\n1 2 1\n2 1 1\n", 4, "one more"),
    ("a.mtx", MATRIX_BANNER + "2 2 1\n0 1 1\n", 3, "from 1 to 2"),
    ("a.mtx", MATRIX_BANNER.replace("integer", "complex"), 1, "`integer`"),
    ("a.ldac", "1 0:1\n2 0:1\n", 2, "expected 2 fields"),
    ("a.ldac", "1 0:1 1:1\n", 1, "end of the line"),
    ("a.jsonl", '{"source": "a", "target": "b"}\n{"source": "a",\n', 2, "not valid JSON"),
    ("a.jsonl", '{"source": "a", "source": "b"}\n', 1, "twice"),
    ("a.jsonl", '{"source": [1, 2], "target": [3, 4]}\n', 1, "second array"),
    ("a.jsonl", '{"source": 1, "target": [{"id": 2}]}\n', 1, "array of objects"),
    ("a.jsonl", '{"source": ' + "[" * 100_000, 1, "limit of 100"),
]  # fmt: skip


class FormatTest(CommandTest):
    def read_links(self, name, *options):
        run = self.fit(self.model(LINKS), "--data", f"edges={name}", *options)
        links = [(row["source"], row["target"]) for row in rows(run / "latents/row.csv")]
        return column(run / "latents/node.csv", "Node"), links

    def read_tokens(self, option, name, content, *options):
        run = self.fit(
            "lda", "--set", "K=1", option, f"tokens={self.write(name, content)}", *options
        )
        tokens = " ".join(f"{row['doc']}:{row['word']}" for row in rows(run / "latents/z.csv"))
        return column(run / "estimates/theta.csv", "Doc"), tokens

    def test_graphs_keep_their_isolated_nodes_and_directions(self):
        expected = (["é", "a & b", "c", "alone"], [("é", "a & b"), ("a & b", "c"), ("c", "a & b")])
        for name, text in DIRECTED_GRAPHS.items():
            saved_on_windows = gzip.compress(("\ufeff" + text.replace("\n", "\r\n")).encode())
            with self.subTest(name):
                self.assertEqual(self.read_links(self.write(name, text)), expected)
                compressed = self.write(name.upper() + ".gz", saved_on_windows)
                self.assertEqual(self.read_links(compressed), expected)

    def test_a_graph_gives_the_labels_of_its_nodes(self):
        for name, other_name in (("graph.graphml", "none"), ("graph.gml", "")):
            self.write(name, DIRECTED_GRAPHS[name])
            run = self.fit("sbm", "--data", f"edges={name}", "--labels", f"Node={name}")
            self.assertEqual(column(run / "latents/block.csv", "name"), ["Eve"] + 3 * [other_name])

    def test_repeated_labels_leave_the_numbers_as_ids(self):
        name = self.write("a.net", '*Vertices 2\n1 "x"\n2 "x"\n*Arcs\n1 2\n')
        self.assertEqual(self.read_links(name), (["1", "2"], [("1", "2")]))

    def test_weights_are_counts_or_are_refused(self):
        name = self.write("a.net", "*Vertices 3\n*Arcs\n1 2 3\n2 3\n3 1 0\n")
        self.assertIn("`weight`", self.refused("sb", "--data", f"links={name}"))
        self.assertIn("links: 4 rows", self.gtm("check", "sb", "--counts", f"links={name}").stdout)
        self.assertIn("edges: 2 rows", self.gtm("check", "sbm", "--data", f"edges={name}").stdout)
        signed = self.table("edges", "source,target,weight\na,b,1\nb,c,-1\n")
        self.assert_message(self.refused("sbm", *signed), "edges.csv:3:", "--where 'weight>=0'")

    def test_matrix_market_is_counts_under_any_option(self):
        expected = (["1", "2", "3"], "1:2 1:2 3:1")
        sparse = MATRIX_BANNER + "% a comment\n3 2 2\n1 2 2.0e0\n\n3 1 1\n"
        for option in ("--data", "--counts", "--wide"):
            self.assertEqual(self.read_tokens(option, "a.mtx", sparse), expected)
        dense = "%%MatrixMarket matrix array real general\n3 2\n0\n0\n1\n2\n0\n0\n"
        self.assertEqual(self.read_tokens("--counts", "a.mtx", dense), (expected[0], "3:1 1:2 1:2"))
        transposed = MATRIX_BANNER + "2 3 2\n2 1 2\n1 3 1\n"
        option = ("--columns", "tokens=column,row,count")
        self.assertEqual(self.read_tokens("--counts", "a.mtx", transposed, *option), expected)

    def test_a_symmetric_array_lists_its_lower_triangle(self):
        text = "%%MatrixMarket matrix array integer symmetric\n3 3\n1\n0\n1\n0\n0\n0\n"
        expected = (["1", "2", "3"], [("1", "1"), ("3", "1"), ("1", "3")])
        self.assertEqual(self.read_links(self.write("a.mtx", text)), expected)

    def test_lda_c_keeps_empty_documents_and_reads_its_vocabulary(self):
        text = "2 0:2 2:1\n0\n1 1:1\n"
        documents = ["1", "2", "3"]
        self.assertEqual(
            self.read_tokens("--counts", "a.ldac", text), (documents, "1:0 1:0 1:2 3:1")
        )
        self.write("a.ldac.vocab", "cat\ndog\nowl\n")
        expected = (documents, "1:cat 1:cat 1:owl 3:dog")
        self.assertEqual(self.read_tokens("--data", "a.ldac", text), expected)

    def test_json_lines_have_nested_keys_arrays_and_long_ids(self):
        text = (
            '{"post": {"id": 123456789012345678901}, "words": ["a", "b"], "x": [{"y": 1}]}\n\n'
            '{"words": [], "post": {"id": "empty"}}\n{"post": {"id": 1.50}, "words": "c"}'
        )
        found = self.read_tokens("--data", "a.jsonl", text, "--columns", "tokens=post.id,words")
        long_id = "123456789012345678901"
        self.assertEqual(found, ([long_id, "empty", "1.50"], f"{long_id}:a {long_id}:b 1.50:c"))

    def test_a_json_key_may_first_appear_late(self):
        objects = [{"doc": "a"}] * 2500 + [{"doc": "b", "word": "x"}]
        text = "".join(json.dumps(each) + "\n" for each in objects)
        self.assertEqual(self.read_tokens("--data", "a.jsonl", text), (["a", "b"], "b:x"))

    def test_malformed_files_are_refused_at_their_line(self):
        for name, text, line, phrase in MALFORMED_FILES:
            with self.subTest(text[:60]):
                message = self.refused("sbm", "--data", f"edges={self.write(name, text)}")
                self.assert_message(message, f"{name}:{line}:", phrase)

    def test_a_declared_size_beyond_memory_is_refused(self):
        for name, text in (
            ("a.net", "*Vertices 2000000000\n"),
            ("a.mtx", MATRIX_BANNER + "2000000000 2000000000 0\n"),
        ):
            data = ("--data", f"edges={self.write(name, text)}", "--max-memory", "1GB")
            self.assertIn(f"reading {name} needs", self.refused("sbm", *data))

    def test_a_format_that_is_not_read_or_is_misnamed_is_named(self):
        for content, phrase in [
            (b"ARROW1\0\0\xff", "Arrow"),
            (b"\xac\xed\0\5sr", "MALLET"),
            (b"BZh91AY&SY\xff\0", "bzip2"),
            (gzip.compress(b"X\n\0\0\0\3"), "R data"),
            (b'[\n {"source": 1}\n]', "JSON file"),
            (b'<?xml version="1.0"?>\n<gexf>', "GEXF"),
            (b"% a comment\n@RELATION a\n", "ARFF"),
            (b'{"source": 1, "target": 2}\n', ".jsonl"),
            (MATRIX_BANNER.encode() + b"1 1 0\n", ".mtx"),
            (b"2 0:3 1:1\n", ".ldac"),
            (DIRECTED_GRAPHS["graph.graphml"].encode(), ".graphml"),
        ]:
            with self.subTest(phrase):
                data = ("--data", f"edges={self.write('a.txt', content)}")
                self.assertIn(phrase, self.refused("sbm", *data, "--encoding", "latin1"))

    def test_a_header_may_start_like_a_binary_format(self):
        found = self.read_tokens(
            "--data", "a.csv", "PAR1,word\nd,x\n", "--columns", "tokens=PAR1,word"
        )
        self.assertEqual(found, (["d"], "d:x"))

    def test_gzip_members_join_and_other_bytes_after_them_are_refused(self):
        first, second = gzip.compress(b"doc,word\nd,x\n"), gzip.compress(b"d,y\n")
        self.assertEqual(self.read_tokens("--data", "a.gz", first + second), (["d"], "d:x d:y"))
        for tail in (b"d,y\n", b"\0", b"\x1f", second[:-1]):
            message = self.refused("lda", "--data", f"tokens={self.write('a.gz', first + tail)}")
            self.assertRegex(message, "a.gz: error: (other bytes follow|the file is damaged)")

    def test_a_quoted_header_cell_may_hold_a_line_break(self):
        text = 'Title "one\n"the\ndoc",word,"x\r\ny"\nd,a,\nd,b,,oops\n'
        options = ("--columns", "tokens=the doc,word")
        self.assertEqual(self.read_tokens("--data", "a.csv", text[:-10], *options), (["d"], "d:a"))
        message = self.refused("lda", "--data", f"tokens={self.write('a.csv', text)}", *options)
        self.assert_message(message, "a.csv:6:", "4 fields")

    def test_encodings_mean_what_windows_and_python_mean(self):
        for encoding, word in (
            ("iso-2022-jp", "日本"),
            ("iso-2022-kr", "한국"),
            ("cp949", "똠방"),
            ("cp950", "€恒"),
            ("cp874", "ก…€"),
        ):
            content = f"doc,word\nd,{word}\n".encode(encoding)
            found = self.read_tokens("--data", "a.csv", content, "--encoding", f"tokens={encoding}")
            self.assertEqual(found[1], f"d:{word}")

    def test_words_are_split_before_they_are_folded(self):
        text = "น้ำมันสำหรับทำอาหาร Java™ ann@example.org @Bo ﬁne Ｗide mot\u202f!\n"
        _, tokens = self.read_tokens("--lines", "a.txt", text)
        expected = "น้ำมัน สำหรับ ทำ อาหาร java ann example.org bo fine wide mot"
        self.assertEqual(re.sub("1:", "", tokens), expected)
        self.assertRegex(manifest(self.folder / "run1")["versions"]["icu"], r"^\d+\.\d")
