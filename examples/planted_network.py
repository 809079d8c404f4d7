"""The sparse block models and their rivals, on a network whose true roles are known.

Repeats tables 1 to 3 of Hisano's paper on the sparse block model with text. The relational topic
model is missing from them: its link function is not conjugate, so the language cannot state it.
"""

import argparse
import itertools
import math
import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from command_line import ExampleError, at_least, run_example
from csv_files import Row, read_csv, require_csv
from printing import print_heading, print_table, print_wrapped
from runs import Gtm, Run, Source, add_gtm_options

CREDIT = (
    "Data: the paper's networks are not public. The one in examples/planted is synthetic, with the "
    "sizes of the paper's synthetic network, and is easier."
)
LINK_COLUMNS = ("source", "target")
WORD_COLUMNS = ("node", "word")
DYAD_COLUMNS = (*LINK_COLUMNS, "linked")
TEXT_MODELS = ("sbt", "revsbt", "infsbt")
BLOCK_MODELS = ("sb", *TEXT_MODELS)
# These draw a word's node as well as the word, so `gtm score` gives the chance of both.
NODE_DRAWING_MODELS = ("sbt", "infsbt")
# A sweep of mmsb visits every pair of nodes, not just the links.
MMSB_SWEEP_DIVISOR = 10

# What `gtm score` said of each fold, by model.
Scores = dict[str, list[Any]]


@dataclass(frozen=True)
class Network:
    links: Source
    words: Source
    roles: int

    def fit(self, gtm: Gtm, model: str) -> Run:
        if model in TEXT_MODELS:
            tables = {"links": self.links, "words": self.words}
        else:
            tables = {"links": self.links} if model == "sb" else {"tokens": self.words}
        return gtm.fit(model, tables, [] if model == "infsbt" else [f"K={self.roles}"])


def load_network(folder: Path) -> Network:
    links, words = require_csv(folder, "links"), require_csv(folder, "words")
    link_rows = read_csv(links, [*LINK_COLUMNS, "true_sender", "true_receiver"])
    word_rows = read_csv(words, [*WORD_COLUMNS, "true_role"])
    roles = {role for row in link_rows + word_rows for role in row[2:]}
    return Network(Source(links, LINK_COLUMNS), Source(words, WORD_COLUMNS), len(roles))


def split(rows: Sequence[Row], folds: int, gtm: Gtm) -> Iterator[tuple[Gtm, list[Row], list[Row]]]:
    """For each fold: gtm with a folder of its own, the training rows and the held-out ones."""
    order = random.Random(gtm.seed).sample(range(len(rows)), len(rows))
    for fold in range(folds):
        held_out = set(order[fold::folds])
        yield (
            replace(gtm, out=gtm.out / f"fold-{fold + 1}"),
            [row for number, row in enumerate(rows) if number not in held_out],
            [row for number, row in enumerate(rows) if number in held_out],
        )


def score_mmsb(gtm: Gtm, roles: int, training: set[Row], held_out: list[Row]) -> Any:
    nodes = sorted({node for link in training for node in link})
    # Self-pairs are included because the sparse models rank them too.
    dyads = [(*pair, str(pair in training).lower()) for pair in itertools.product(nodes, repeat=2)]
    brief = replace(
        gtm,
        warmup=gtm.warmup and gtm.warmup // MMSB_SWEEP_DIVISOR,
        sweeps=gtm.sweeps and max(gtm.sweeps // MMSB_SWEEP_DIVISOR, 1),
    )
    tables = {"dyads": Source.written(gtm.out / "training-dyads.csv", DYAD_COLUMNS, dyads)}
    linked = [(*link, "true") for link in held_out]
    test = Source.written(gtm.out / "held-out-dyads.csv", DYAD_COLUMNS, linked)
    return gtm.score(brief.fit("mmsb", tables, [f"K={roles}"]), "dyads", test)


def score_links(gtm: Gtm, network: Network, links: list[Row], folds: int) -> Scores:
    scores: Scores = defaultdict(list)
    # Copies of a link stay together, or those left in training would give the answer away.
    for fold, kept, candidates in split(sorted(set(links)), folds, gtm):
        training = set(kept)
        nodes = {node for link in training for node in link}
        held_out = [link for link in candidates if nodes.issuperset(link)]
        if not held_out:
            continue
        rows = [link for link in links if link in training]
        source = Source.written(fold.out / "training.csv", LINK_COLUMNS, rows)
        test = Source.written(fold.out / "held-out.csv", LINK_COLUMNS, held_out)
        scores["mmsb"].append(score_mmsb(fold, network.roles, training, held_out))
        for model in BLOCK_MODELS:
            run = replace(network, links=source).fit(fold, model)
            scores[model].append(fold.score(run, "links", test))
    return scores


def node_chances(run: Run, model: str) -> dict[str, float]:
    """The chance that one more word belongs to each node, in the last state of sbt or infsbt."""
    ends = run.latent("sender", "source") + run.latent("receiver", "target")
    uses = Counter(ends + run.latent("role", "node"))
    nodes = {node for node, _ in uses}
    params = run.manifest()["params"]
    beta = params["beta"]
    weights: dict[str, float] = dict(Counter(role for _, role in ends))
    if model == "sbt":
        roles = map(str, range(1, int(params["K"]) + 1))
        weights = {role: weights.get(role, 0) + len(nodes) * beta for role in roles}
    chances = dict.fromkeys(nodes, 0.0)
    for role, weight in weights.items():
        share = weight / sum(weights.values())
        size = sum(uses[node, role] + beta for node in nodes)
        for node in nodes:
            chances[node] += share * (uses[node, role] + beta) / size
    return chances


def score_words(gtm: Gtm, network: Network, words: list[Row], folds: int) -> Scores:
    scores: Scores = defaultdict(list)
    for fold, training, candidates in split(words, folds, gtm):
        nodes, vocabulary = {node for node, _ in training}, {word for _, word in training}
        held_out: list[Row] = [
            row for row in candidates if row[0] in nodes and row[1] in vocabulary
        ]
        if not held_out:
            continue
        source = Source.written(fold.out / "training.csv", WORD_COLUMNS, training)
        test = Source.written(fold.out / "held-out.csv", WORD_COLUMNS, held_out)
        for model in ("unigrams", "lda", *TEXT_MODELS):
            run = replace(network, words=source).fit(fold, model)
            score = fold.score(run, "words" if model in TEXT_MODELS else "tokens", test)
            if model in NODE_DRAWING_MODELS:
                chances = node_chances(run, model)
                score["log_likelihood"] -= sum(math.log(chances[node]) for node, _ in held_out)
            scores[model].append(score)
    return scores


def rows_scored(scores: Scores) -> int:
    """How many held-out rows there were, which must be the same for every model."""
    counts = {sum(fold["rows"] for fold in folds) for folds in scores.values()}
    if not counts:
        raise ExampleError("the network is too small: no held-out row has labels seen in training")
    if len(counts) > 1 or any(fold["skipped"] for folds in scores.values() for fold in folds):
        raise ExampleError("the models were not scored on the same held-out rows")
    return counts.pop()


def standard_error(values: Sequence[float]) -> str:
    return f"{statistics.stdev(values) / len(values) ** 0.5:.2f}" if len(values) > 1 else "-"


def print_recovery(gtm: Gtm, network: Network) -> None:
    rows = []
    for model in BLOCK_MODELS:
        run = network.fit(gtm, model)
        variables = ["--var", "sender,receiver", "--columns", "true_sender,true_receiver"]
        results = [gtm.compare(run, network.links.path, *variables)]
        if model in TEXT_MODELS:
            variables = ["--var", "role", "--columns", "true_role", "--by", "word"]
            results.append(gtm.compare(run, network.words.path, *variables))
        cells = [cell for each in results for cell in (f"{each['ae']:.0f}", f"{each['vi']:.2f}")]
        roles = len({*run.values("sender"), *run.values("receiver")})
        rows.append([model, str(roles), *cells, *["-"] * (4 - len(cells))])
    print_heading(
        "Recovery of the planted roles (table 1)",
        "AE is the absolute error of the table of counts under the best matching of roles, and VI "
        "the variation of information, in nats. Lower is better.",
    )
    print_table(["model", "roles used", "link AE", "link VI", "word AE", "word VI"], rows)


def print_link_prediction(gtm: Gtm, network: Network, folds: int) -> None:
    links = read_csv(network.links.path, LINK_COLUMNS)
    scores = score_links(gtm, network, links, folds)
    print_heading(
        "Mean rank of held-out links (table 2)",
        f"Over {folds} folds, among all ordered pairs of the nodes that a model saw. Lower is "
        "better, and chance is half the pairs. Copies of a link are held out together. Every model "
        f"is scored on the {rows_scored(scores):,} of {len(set(links)):,} distinct links whose "
        f"ends both have links in training. mmsb gets 1/{MMSB_SWEEP_DIVISOR} of the sweeps.",
    )
    rows = []
    for model, results in scores.items():
        ranks = [fold["mean_rank"] for fold in results]
        pairs = statistics.fmean(fold["pairs"] for fold in results)
        rows.append(
            [model, f"{statistics.fmean(ranks):,.1f}", standard_error(ranks), f"{pairs:,.0f}"]
        )
    print_table(["model", "mean rank", "standard error", "mean pairs"], rows)


def print_word_prediction(gtm: Gtm, network: Network, folds: int) -> None:
    words = read_csv(network.words.path, WORD_COLUMNS)
    scores = score_words(gtm, network, words, folds)
    scored = rows_scored(scores)
    print_heading(
        "Log-likelihood of held-out words (table 3)",
        f"Of a word given its node, over {folds} folds. Higher is better. Every model is scored on "
        f"the {scored:,} of {len(words):,} rows whose node and word are both among the training "
        "words. sbt and infsbt draw the node too, so its chance in the run's last state is divided "
        "out.",
    )
    rows = []
    for model, results in scores.items():
        totals = [fold["log_likelihood"] for fold in results]
        mean = f"{statistics.fmean(totals):.2f}"
        rows.append([model, mean, standard_error(totals), f"{sum(totals) / scored:.3f}"])
    print_table(["model", "per fold", "standard error", "per word"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=CREDIT)
    parser.add_argument(
        "folder",
        type=Path,
        nargs="?",
        default=Path(__file__).resolve().parent / "planted",
        metavar="DATA_FOLDER",
        help="has links.csv and words.csv, with their true roles (default: examples/planted)",
    )
    parser.add_argument(
        "--folds", type=at_least(2), default=10, metavar="N", help="of prediction (default: 10)"
    )
    add_gtm_options(parser, "planted-network", warmup=5000, sweeps=1000)
    options = parser.parse_args()
    gtm = Gtm.from_options(options)

    network = load_network(options.folder)
    print_wrapped(CREDIT)
    print_wrapped(
        f"Every model but infsbt is told the true number of roles, {network.roles}. The paper's "
        "relational topic model is left out: its link function is not conjugate, so the language "
        "cannot state it."
    )
    print_recovery(replace(gtm, out=gtm.out / "recovery"), network)
    print_link_prediction(replace(gtm, out=gtm.out / "links"), network, options.folds)
    print_word_prediction(replace(gtm, out=gtm.out / "words"), network, options.folds)


if __name__ == "__main__":
    run_example(main)
