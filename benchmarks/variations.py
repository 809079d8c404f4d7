"""The tables that set gtm against itself: with more threads, more data or a related model."""

from dataclasses import replace

import workloads
from bench import Bench
from markdown import megabytes, milliseconds, print_header, print_row


def chains_on_threads(bench: Bench) -> None:
    columns = ("work", "sweeps", "1 thread, ms a sweep of all chains", "2 threads", "speed-up")
    print_header("Independent chains.", *columns)
    for workload in bench.available(workloads.CHAINS_WORK):
        one, two = bench.measure_gtm(workload, replace(workload, threads=2))
        if one.log_joint != two.log_joint:
            bench.disagreements.append(str(workload))
        speed_up = one.seconds_a_sweep / two.seconds_a_sweep
        times = map(milliseconds, (one, two))
        print_row(workload, bench.job(workload).sweeps, *times, f"{speed_up:.2f}")


def sbt_variants(bench: Bench) -> None:
    columns = ("work", "sweeps", "ms a sweep", "SBT", "time over SBT's", "last K")
    print_header("SBT's variants, against gtm's own SBT.", *columns)
    for workload in bench.available(workloads.SBT_VARIANT_WORK):
        variants = workloads.sbt_variants(workload)
        sbt, *results = bench.measure_gtm(workload, *variants)
        for variant, result in zip(variants, results, strict=True):
            print_row(
                *(variant, bench.job(variant).sweeps, milliseconds(result), milliseconds(sbt)),
                f"{result.seconds_a_sweep / sbt.seconds_a_sweep:.2f}",
                f"{result.open_plate_size or workload.sizes['K']:g}",
            )


def tenfold_data(bench: Bench) -> None:
    print_header(
        "Ten copies of the data.",
        *("work", "sweeps", "ms a sweep", "tenfold", "growth", "peak MB: once, tenfold", "growth"),
    )
    for workload, tenfold in workloads.SCALING_WORK:
        if not bench.has(tenfold):
            continue
        small, large = bench.measure_gtm(workload, replace(workload, data_set=tenfold))
        assert small.peak_megabytes and large.peak_megabytes
        print_row(
            *(workload, bench.job(workload).sweeps, milliseconds(small), milliseconds(large)),
            f"{large.seconds_a_sweep / small.seconds_a_sweep:.1f}",
            *(megabytes(small, large), f"{large.peak_megabytes / small.peak_megabytes:.1f}"),
        )


def many_votes(bench: Bench) -> None:
    print_header("Made-up votes, with no absentees.", "work", "sweeps", "ms a sweep", "peak MB")
    for workload in workloads.MEMORY_WORK:
        (result,) = bench.measure_gtm(workload)
        print_row(workload, bench.job(workload).sweeps, milliseconds(result), megabytes(result))
