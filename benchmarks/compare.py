"""Times gtm against tomotopy, MALLET and hand-written samplers, and prints Markdown tables."""

import argparse
import platform
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import catalogue
import variations
import workloads
from bench import Bench, progress
from plot import plot_ratios
from rivals import against_baselines, against_peers
from samplers import BUILD
from startup import startup_times
from whole import whole_commands

PrintTable = Callable[[Bench], None]


def peers(caption: str, work: list[workloads.Workload]) -> PrintTable:
    return partial(against_peers, caption=caption, workloads=work)


def baselines(caption: str, work: list[workloads.Workload]) -> PrintTable:
    return partial(against_baselines, caption=caption, workloads=work)


PARTS: dict[str, list[PrintTable]] = {
    "lda": [peers("LDA.", workloads.LDA_WORK)],
    "threads": [peers("Two threads.", workloads.PARALLEL_WORK), variations.chains_on_threads],
    "gt": [baselines("Group-Topic.", workloads.GT_WORK)],
    "sbt": [baselines("Sparse blocks with text.", workloads.SBT_WORK), variations.sbt_variants],
    "models": [baselines("Other models.", workloads.OTHER_MODELS_WORK)],
    "tomotopy": [catalogue.against_tomotopy],
    "catalogue": [catalogue.without_rivals],
    "sizes": [peers("Odd sizes and shapes.", workloads.ODD_SIZES_WORK)],
    "avx2": [peers("With gtm, but not its peers, held to AVX2.", workloads.AVX2_WORK)],
    "scaling": [variations.tenfold_data, variations.many_votes],
    "whole": [whole_commands],
    "startup": [startup_times],
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parts(text: str) -> list[str]:
    if not set(text.split(",")) <= PARTS.keys():
        raise argparse.ArgumentTypeError(f"choose from {','.join(PARTS)}")
    return text.split(",")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("benchmarks/run", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA_FOLDER", help="has a subfolder for each data set")
    add("--only", type=parts, default=PARTS, metavar="PARTS", help=f"of {','.join(PARTS)}")
    add("--sweeps", type=positive, default=200, metavar="N", help="at most; by default %(default)s")
    add("--repeats", type=positive, default=3, metavar="N", help="by default %(default)s")
    add("--plot", type=Path, metavar="FILE", help="draws the ratios to rivals, as SVG or PNG")
    add("--gtm", type=Path, default=BUILD / "bin/gtm", metavar="PATH", help="skips the build")
    add("--baselines", type=Path, default=BUILD / "bin", metavar="DIR", help="by default build/bin")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    # Otherwise ./gtm would lose its dot, and be sought on the PATH.
    options.gtm, options.baselines = options.gtm.resolve(), options.baselines.resolve()
    return options


def processor_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return name[1] if name else platform.machine()


def main() -> None:
    options = parse_options()
    print(f"{processor_name()}, one thread unless stated, median of {options.repeats}.")
    with TemporaryDirectory() as scratch:
        settings = options.data, options.gtm, options.baselines, options.sweeps, options.repeats
        bench = Bench(*settings, Path(scratch))
        for part in options.only:
            start = time.perf_counter()
            for print_table in PARTS[part]:
                print_table(bench)
            progress(f"{part} took {time.perf_counter() - start:.0f} s")
    if options.plot and bench.ratios:
        plot_ratios(bench.ratios, options.plot)
    elif options.plot:
        progress("There is no plot: gtm met no rival.")
    if bench.disagreements:
        sys.exit(f"Log joints disagree: {'; '.join(bench.disagreements)}")


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"error: {error}")
