"""Times whole commands with their default options, as a user would run them."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench import Bench
from datasets import AP, AP_HELD_OUT, AP_TRAINING
from markdown import print_header, print_row
from processes import run
from samplers import data_options, stage_seconds


def fit_seconds(bench: Bench, out: Path) -> dict[str, float]:
    counts = bench.data / AP.source / "counts.csv.gz"
    wall = run(bench.gtm, "fit", "lda", f"--counts=tokens={counts}", f"--out={out}").seconds
    stages = stage_seconds(out)
    return {**stages, "in no stage": wall - sum(stages.values()), "wall": wall}


def held_out_seconds(bench: Bench, out: Path) -> dict[str, float]:
    training, held_out = (data_options(bench.tables(part)) for part in (AP_TRAINING, AP_HELD_OUT))
    run(bench.gtm, "fit", "lda", *training, f"--out={out}")
    return {name: run(bench.gtm, name, out, *held_out).seconds for name in ("score", "predict")}


def whole_commands(bench: Bench) -> None:
    if not bench.has(AP):
        return
    rounds = []
    for _ in range(bench.repeats):
        with TemporaryDirectory() as folder:
            fit = fit_seconds(bench, Path(folder, "all"))
            rounds.append((fit, held_out_seconds(bench, Path(folder, "training"))))
    fits, held_outs = zip(*rounds, strict=True)

    print_header(f"A default `gtm fit lda` on {AP.name}.", "stage", "seconds", "share")
    for stage in fits[0]:
        share = median(fit[stage] / fit["wall"] for fit in fits)
        print_row(stage, f"{median(fit[stage] for fit in fits):.2f}", f"{share:.1%}")
    print_header(f"On {AP_HELD_OUT.name}, after a default fit to the rest.", "command", "seconds")
    for command in held_outs[0]:
        print_row(command, f"{median(seconds[command] for seconds in held_outs):.2f}")
