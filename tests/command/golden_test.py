"""Each shipped model's plan and fixed-seed trace, against tests/golden/MODEL.txt.

A change that is meant to alter them rewrites the files: GTM_UPDATE_GOLDEN=1.
"""

import os
import platform
import unittest
from pathlib import Path

from harness import REPOSITORY, CommandTest, rows
from synthetic_tables import generate_tables

MODELS = sorted(path.stem for path in (REPOSITORY / "models").glob("*.gtm"))
HAS_AVX2 = platform.machine() == "x86_64" and " avx2 " in Path("/proc/cpuinfo").read_text()
# The sizes at which the planner takes another kernel.
CASES = {name: (name,) for name in MODELS} | {
    "lda-K1000": ("lda", "--set", "K=1000"),
    "sbt-K64": ("sbt", "--set", "K=64"),
}


@unittest.skipUnless(HAS_AVX2, "plans and draws depend on the vector width")
class GoldenTest(CommandTest):
    maxDiff = None

    def describe_schedule(self, arguments, schedule):
        arguments = (*arguments, "--schedule", schedule, "--vector-bits", 256)
        plan = self.gtm("compile", *arguments, "--emit", "plan").stdout
        if schedule == "parallel" and "in parallel by" not in plan:
            return "".join(line for line in plan.splitlines(True) if "on one thread" in line)
        run = self.fit(*arguments, "--trace-every", 5, warmup=20, sweeps=10)
        trace = [
            f"{row['sweep']}: {float(row['log_joint']):.9g}" for row in rows(run / "trace.csv")
        ]
        return plan + "log joint by sweep:\n" + "".join(f"  {line}\n" for line in trace)

    def test_plans_and_traces(self):
        for name, arguments in CASES.items():
            for table, text in generate_tables(arguments[0]).items():
                arguments += self.table(table, text)
            with self.subTest(name):
                actual = "".join(
                    f"# {schedule}\n{self.describe_schedule(arguments, schedule)}"
                    for schedule in ("serial", "parallel")
                )
                path = REPOSITORY / "tests/golden" / f"{name}.txt"
                if os.environ.get("GTM_UPDATE_GOLDEN"):
                    path.write_text(actual)
                self.assertEqual(actual, path.read_text())
