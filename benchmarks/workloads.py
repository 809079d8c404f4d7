"""The models, data sets and params that are timed."""

from dataclasses import dataclass, field, replace

import datasets as data

GT_PRIORS = {"alpha": 1.0, "eta": 0.1, "beta_same": 1.0, "beta_different": 1.0}
SBT_PRIORS = {"alpha": 0.05, "beta": 0.05, "gamma": 0.05}


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    priors: dict[str, float]
    baseline: str = ""
    # The share by which two exact samplers' log joints may differ. It is wider where each seed
    # finds its own mode, and infinite where the modes are too far apart for any check.
    tolerance: float = float("inf")


LDA = Model("lda", "LDA", {"alpha": 0.1, "beta": 0.01}, tolerance=0.01)
# On several threads the peers are approximate, and lag behind.
PARALLEL_LDA = replace(LDA, tolerance=0.03)
GT = Model("gt", "GT", GT_PRIORS, "group_topic", 0.05)
SBT = Model("sbt", "SBT", SBT_PRIORS, "sparse_block_text", 0.02)
REVSBT = Model("revsbt", "RevSBT", SBT_PRIORS)
INFSBT = Model("infsbt", "InfSBT", SBT_PRIORS)
HMM = Model("hmm", "HMM", {"alpha": 0.5, "beta": 0.05}, "hidden_markov", 0.02)
UNIGRAMS = Model("unigrams", "Unigrams", {"alpha": 1.0, "eta": 0.1}, "unigrams", 0.01)
BACKGROUND = Model("background", "Background", {"alpha": 0.5, "beta": 0.01}, "background", 0.01)
POISSON_BLOCKS = Model("poisson-blocks", "Poisson blocks", {"alpha": 1.0}, "poisson_blocks")
DP_GAUSSIAN = Model("dp-gaussian", "DP Gaussian", {"alpha": 1.0}, "dp_gaussian")


@dataclass(frozen=True)
class Workload:
    model: Model
    data_set: data.DataSet
    sizes: dict[str, int] = field(default_factory=dict)
    params: dict[str, float] = field(default_factory=dict)
    most_sweeps: int | None = None  # For work that is very slow.
    threads: int = 1
    gtm_options: tuple[str, ...] = ()
    note: str = ""

    def __str__(self) -> str:
        sizes = (f"{name} = {size}" for name, size in self.sizes.items())
        details = [f"{self.model.title} on {self.data_set.name}", *sizes, self.note]
        return ", ".join(filter(None, details))


def at_sizes(model: Model, data_set: data.DataSet, *sizes: int) -> list[Workload]:
    return [Workload(model, data_set, {"K": size}) for size in sizes]


def united_nations(data_set: data.DataSet) -> Workload:
    return Workload(GT, data_set, {"T": 3, "G": 5}, {"text_weight": 500})


def senate(data_set: data.DataSet) -> Workload:
    return Workload(GT, data_set, {"T": 4, "G": 4}, {"text_weight": 5})


def sbt_variants(sbt: Workload) -> list[Workload]:
    roles = sbt.sizes["K"]
    infinite = replace(sbt, model=INFSBT, sizes={}, note=f"from K = {roles}")
    return [replace(sbt, model=REVSBT), replace(infinite, gtm_options=(f"--start=Role={roles}",))]


LDA_WORK = [
    workload
    for corpus in (data.AP, data.KOS, data.DEBIAN_WORDS)
    for workload in at_sizes(LDA, corpus, 20, 100, 1000)
]
PARALLEL_WORK = [
    replace(workload, threads=2, gtm_options=("--schedule=parallel",), note="2 threads")
    for workload in at_sizes(PARALLEL_LDA, data.DEBIAN_WORDS, 20, 100)
]
CHAINS_WORK = [Workload(LDA, data.AP, {"K": 20}, gtm_options=("--chains=4",), note="4 chains")]
GT_WORK = [
    *map(united_nations, (data.UN, data.UN_2004)),
    *map(senate, (data.SENATE, data.SENATE_110)),
]
SBT_WORK = [
    Workload(SBT, network, {"K": roles}, most_sweeps=most_sweeps)
    for network in (data.DEBIAN_LINKS, data.WIKISPEEDIA)
    for roles, most_sweeps in ((16, None), (64, 50))
]
# The runs are short, so that InfSBT stays near the K that it starts with.
SBT_VARIANT_WORK = [
    replace(workload, most_sweeps=50) for workload in at_sizes(SBT, data.DEBIAN_LINKS, 16, 64)
]
OTHER_MODELS_WORK = [
    *at_sizes(HMM, data.DEBIAN_SENTENCES, 10, 45),
    *at_sizes(UNIGRAMS, data.AP, 20, 100),
    *at_sizes(BACKGROUND, data.DEBIAN_POSTS, 20),
    *at_sizes(POISSON_BLOCKS, data.DEBIAN_BIGRAMS, 4, 16),
    Workload(DP_GAUSSIAN, data.MIXTURE),
]
ODD_SIZES_WORK = [
    *at_sizes(LDA, data.AP, 3, 17, 33, 250),
    *(Workload(LDA, ap, {"K": 50}) for ap in (data.AP_SHORT, data.AP_LONG, data.AP_SHUFFLED)),
]
AVX2_WORK = [
    replace(workload, gtm_options=("--vector-bits=256",), note="AVX2")
    for workload in at_sizes(LDA, data.KOS, 20, 100, 1000)
]
# Each with the data set that is ten times its own.
SCALING_WORK = [
    (Workload(LDA, data.AP, {"K": 100}), data.AP_TENFOLD),
    (united_nations(data.UN), data.UN_TENFOLD),
    (Workload(SBT, data.DEBIAN_LINKS, {"K": 16}, most_sweeps=50), data.DEBIAN_LINKS_TENFOLD),
]
MEMORY_WORK = [replace(united_nations(data.MANY_VOTES), most_sweeps=5)]
