"""A result file that is truncated, modified or from another run is never read as if whole."""

import json
import shutil
import zlib

from harness import LDA, REPOSITORY, TOKENS, CommandTest, manifest
from stopping import pairs

MIB = 2**20


def drop_last_row(data):
    return data[: data.rindex(b"\n", 0, -1) + 1]


def change_last_digit(data):
    return data[:-2] + (b"1" if data[-2:-1] != b"1" else b"2") + b"\n"


def repeat_last_row(data):
    return data + data[len(drop_last_row(data)) :]


class DamagedResultsTest(CommandTest):
    def assert_refused(self, path, change, *command):
        original = path.read_bytes()
        path.write_bytes(change(original))
        done = self.gtm(*command, status=1)
        path.write_bytes(original)
        self.assert_message(done.stderr, f"{path}:")
        self.assertEqual(done.stdout, "")

    def fit_large_estimate(self):
        """`theta` has rest rows and over 2 MiB, of which `show` reads the first rows."""
        tokens = self.table("tokens", pairs("doc,word", 150_000, 50_000, 50))
        return self.fit("lda", "--set", "K=8", *tokens)

    def remove_checksums(self, run):
        edited = manifest(run)
        del edited["checksums"]
        (run / "run.json").write_text(json.dumps(edited))

    def test_show_and_report_name_the_file(self):
        fit = (*LDA, *self.table("tokens", TOKENS))
        run, other = self.fit(*fit, "--trace-every", 1), self.fit(*fit, "--seed", 7)
        for command, name in (
            ("show", "latents/z.csv"),
            ("show", "estimates/phi.csv"),
            ("report", "estimates/theta.csv"),
            ("report", "trace.csv"),
        ):
            foreign = (other / name).read_bytes()
            for index, change in enumerate(
                (drop_last_row, change_last_digit, lambda _: b"", lambda _, data=foreign: data)
            ):
                with self.subTest(command=command, name=name, change=index):
                    self.assert_refused(run / name, change, command, run)

    def test_compare_verifies_both_runs_and_a_simulation(self):
        sizes = ("--size", "tokens=9", "--size", "Doc=2", "--size", "Word=3")
        simulation = self.folder / "simulation"
        self.gtm("simulate", *LDA, *sizes, "--out", simulation)
        run, other = (self.fit(*LDA, "--data", "tokens=simulation/tokens.csv") for _ in range(2))
        for path, reference in (
            (run / "latents/z.csv", other),
            (other / "latents/z.csv", other),
            (simulation / "truth/z.csv", simulation),
        ):
            self.gtm("compare", run, reference)
            self.assert_refused(path, drop_last_row, "compare", run, reference)

    def test_the_manifest_has_the_size_and_the_crc_of_each_prefix(self):
        run = self.fit_large_estimate()
        checksums = manifest(run)["checksums"]
        self.assertEqual(set(checksums), {str(p.relative_to(run)) for p in run.rglob("*.csv")})
        self.assertGreater(len(checksums["estimates/theta.csv"]["crc32"]), 2)
        for name, checksum in checksums.items():
            data = (run / name).read_bytes()
            sizes = [MIB << i for i in range(8) if MIB << i < len(data)] + [len(data)]
            expected = {"size": len(data), "crc32": [zlib.crc32(data[:size]) for size in sizes]}
            self.assertEqual(checksum, expected)

    def test_show_verifies_the_size_and_only_the_prefix_that_it_reads(self):
        run = self.fit_large_estimate()
        theta = run / "estimates/theta.csv"
        expected = self.gtm("show", run).stdout
        self.assert_refused(theta, lambda data: data.replace(b",0.", b",1.", 1), "show", run)
        self.assert_refused(theta, drop_last_row, "show", run)
        theta.write_bytes(change_last_digit(theta.read_bytes()))
        self.assertEqual(self.gtm("show", run).stdout, expected)

    def test_row_counts_stand_in_for_checksums_in_a_released_run(self):
        run = shutil.copytree(REPOSITORY / "tests/runs/version-1/infsbt", self.folder / "run")
        self.gtm("report", run)
        for command, name in (
            ("show", "latents/sender.csv"),
            ("show", "estimates/phi.csv"),
            ("report", "trace.csv"),
        ):
            for index, change in enumerate((drop_last_row, repeat_last_row, lambda d: d[:-1])):
                with self.subTest(name=name, change=index):
                    self.assert_refused(run / name, change, command, run)

    def test_row_counts_allow_for_rest_rows(self):
        run = self.fit(
            "lda", "--set", "K=60", *self.table("tokens", pairs("doc,word", 4000, 9, 3000))
        )
        expected = self.gtm("show", run).stdout
        self.remove_checksums(run)
        self.assertIn(b",,", (run / "estimates/phi.csv").read_bytes())
        self.assertEqual(self.gtm("show", run).stdout, expected)
        self.assert_refused(run / "estimates/phi.csv", drop_last_row, "report", run)
