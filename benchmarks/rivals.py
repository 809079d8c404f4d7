"""The tables that set gtm against other programs."""

from dataclasses import replace
from functools import partial

from bench import Bench
from markdown import log_joints, megabytes, milliseconds, print_header, print_row
from samplers import run_baseline, run_mallet, run_tomotopy
from workloads import Workload

# tomotopy weighs every topic, so with this many a few sweeps show that MALLET is the faster.
MANY_TOPICS = 1000
FEW_SWEEPS = 5


def against_peers(bench: Bench, caption: str, workloads: list[Workload]) -> None:
    print_header(
        f"{caption} The ratio is the faster peer's time over gtm's.",
        *("work", "sweeps", "gtm, ms a sweep", "tomotopy", "MALLET", "ratio"),
        *("log joint, millions: gtm, tomotopy, MALLET", "peak MB: gtm, tomotopy"),
    )
    for workload in bench.available(workloads):
        job = bench.job(workload)
        cut_short = workload.sizes["K"] >= MANY_TOPICS and job.sweeps > FEW_SWEEPS
        ours, tomotopy, mallet = bench.measure(
            (bench.run_gtm, job),
            (run_tomotopy, replace(job, sweeps=FEW_SWEEPS) if cut_short else job),
            (run_mallet, job),
        )
        ratio = bench.compare(workload, ours, [mallet] if cut_short else [tomotopy, mallet])
        print_row(
            *(workload, job.sweeps, milliseconds(ours)),
            milliseconds(tomotopy) + (f" ({FEW_SWEEPS} sweeps)" if cut_short else ""),
            *(milliseconds(mallet), f"{ratio:.2f}"),
            f"{log_joints(ours)}, {'n/a' if cut_short else log_joints(tomotopy)}, "
            + log_joints(mallet),
            megabytes(ours, tomotopy),
        )


def against_baselines(bench: Bench, caption: str, workloads: list[Workload]) -> None:
    print_header(
        f"{caption} The ratio is the hand-written baseline's time over gtm's.",
        *("work", "sweeps", "gtm, ms a sweep", "baseline", "ratio"),
        "log joint, millions: gtm, baseline",
    )
    for workload in bench.available(workloads):
        job = bench.job(workload)
        baseline = partial(run_baseline, bench.baselines / f"baseline_{workload.model.baseline}")
        ours, theirs = bench.measure((bench.run_gtm, job), (baseline, job))
        ratio = bench.compare(workload, ours, [theirs])
        times = map(milliseconds, (ours, theirs))
        print_row(workload, job.sweeps, *times, f"{ratio:.2f}", log_joints(ours, theirs))
