"""What the parts of one run share: its settings, its prepared data and its findings."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from statistics import median

from datasets import DataSet
from samplers import Job, Result, run_gtm
from tables import write_tables
from workloads import Workload

Sampler = Callable[[Job], Result]


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def median_result(results: Sequence[Result]) -> Result:
    times, log_joints, *others = zip(*map(astuple, results), strict=True)
    optional = (None if None in values else median(values) for values in others)
    return Result(median(times), median(log_joints), *optional)


@dataclass
class Bench:
    data: Path
    gtm: Path
    baselines: Path
    sweeps: int
    repeats: int
    scratch: Path
    # The rival's time over gtm's, by the name of the work.
    ratios: dict[str, float] = field(default_factory=dict)
    disagreements: list[str] = field(default_factory=list)
    _prepared: dict[DataSet, dict[str, Path]] = field(default_factory=dict)

    def has(self, data_set: DataSet) -> bool:
        found = (self.data / data_set.source).is_dir()
        if not found:
            progress(f"Skipping {data_set.source}: it is not in {self.data}.")
        return found

    def available(self, workloads: Iterable[Workload]) -> list[Workload]:
        return [workload for workload in workloads if self.has(workload.data_set)]

    def tables(self, data_set: DataSet) -> dict[str, Path]:
        if data_set not in self._prepared:
            progress(f"Preparing {data_set.name}")
            tables = data_set.load(self.data / data_set.source)
            self._prepared[data_set] = write_tables(tables, self.scratch / str(len(self._prepared)))
        return self._prepared[data_set]

    def job(self, workload: Workload) -> Job:
        return Job(
            workload.model.name,
            self.tables(workload.data_set),
            {**workload.model.priors, **workload.sizes, **workload.params},
            min(self.sweeps, workload.most_sweeps or self.sweeps),
            threads=workload.threads,
            gtm_options=workload.gtm_options,
        )

    def run_gtm(self, job: Job) -> Result:
        return run_gtm(self.gtm, job)

    def measure(self, *entrants: tuple[Sampler, Job]) -> list[Result]:
        # Taking turns spreads any drift in the machine's speed over all sides.
        rounds = [
            [sampler(replace(job, seed=seed)) for sampler, job in entrants]
            for seed in range(1, self.repeats + 1)
        ]
        return [median_result(results) for results in zip(*rounds, strict=True)]

    def measure_gtm(self, *workloads: Workload) -> list[Result]:
        return self.measure(*((self.run_gtm, self.job(workload)) for workload in workloads))

    def compare(self, workload: Workload, ours: Result, rivals: Sequence[Result]) -> float:
        """Checks the rivals' log joints, and gives the fastest one's time over gtm's."""
        allowed = workload.model.tolerance * abs(ours.log_joint)
        if not all(abs(rival.log_joint - ours.log_joint) <= allowed for rival in rivals):
            self.disagreements.append(str(workload))
        ratio = min(rival.seconds_a_sweep for rival in rivals) / ours.seconds_a_sweep
        self.ratios[str(workload)] = ratio
        return ratio
