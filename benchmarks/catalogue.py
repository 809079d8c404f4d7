"""The tables that time the catalogue's models, two of them against tomotopy."""

import catalogue_datasets as data
from bench import Bench
from datasets import AP, KOS, DataSet
from markdown import megabytes, milliseconds, print_header, print_row
from samplers import run_tomotopy
from workloads import Model, Workload

LABELLED_LDA = Model("labelled-lda", "Labelled LDA", {"alpha": 0.1, "beta": 0.01})
PACHINKO = Model("pachinko", "Pachinko allocation", {"alpha": 0.1, "beta": 0.01})


def work(model: str, data_set: DataSet, **sizes: int) -> Workload:
    return Workload(Model(model, f"`{model}`", {}), data_set, sizes, most_sweeps=50)


RIVALLED_WORK = [
    Workload(LABELLED_LDA, data.LABELLED_DEBIAN, most_sweeps=50),
    Workload(LABELLED_LDA, data.LABELLED_SENATE),
    *(
        Workload(PACHINKO, corpus, {"S": supers, "K": topics}, most_sweeps=100)
        for corpus in (AP, KOS)
        for supers, topics in ((5, 20), (20, 100))
    ),
]
OTHER_WORK = [
    work("author-topic", data.AUTHORED, K=50),
    work("author-recipient-topic", data.MESSAGES, K=50),
    work("seeded-lda", data.SEEDED_AP, K=20),
    work("naive-bayes", data.PARTLY_CLASSIFIED),
    work("biterm", data.SYNOPSES, K=50),
    work("correspondence-lda", data.TAGGED, K=50),
    work("block-lda", data.MENTIONING, K=20),
    work("sbm", data.DEBIAN_EDGES, K=32),
    work("sbm", data.WIKISPEEDIA_EDGES, K=32),
    work("sbm-undirected", data.DEBIAN_EDGES, K=32),
    work("irm", data.DEBIAN_EDGES),
    work("dp-words", AP),
    work("dp-gaussians", data.MEASUREMENTS),
    work("latent-class", data.ANSWERS, K=5),
    work("dawid-skene", data.RATINGS),
]


def against_tomotopy(bench: Bench) -> None:
    print_header(
        "The ratio is tomotopy's time over gtm's.",
        *("work", "sweeps", "gtm, ms a sweep", "tomotopy", "ratio", "peak MB: gtm, tomotopy"),
    )
    for workload in bench.available(RIVALLED_WORK):
        job = bench.job(workload)
        ours, theirs = bench.measure((bench.run_gtm, job), (run_tomotopy, job))
        ratio = bench.compare(workload, ours, [theirs])
        times = map(milliseconds, (ours, theirs))
        print_row(workload, job.sweeps, *times, f"{ratio:.2f}", megabytes(ours, theirs))


def without_rivals(bench: Bench) -> None:
    print_header("The rest of the catalogue.", "work", "rows", "ms a sweep", "peak MB", "last K")
    for workload in bench.available(OTHER_WORK):
        (result,) = bench.measure_gtm(workload)
        tables = bench.tables(workload.data_set).values()
        rows = sum(path.read_bytes().count(b"\n") - 1 for path in tables)
        size = f"{result.open_plate_size:g}" if result.open_plate_size else ""
        print_row(workload, f"{rows:,}", milliseconds(result), megabytes(result), size)
