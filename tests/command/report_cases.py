"""Small models of many shapes, each with data that have something planted in them."""

import random
from dataclasses import dataclass

from harness import COIN, csv_text


@dataclass
class Case:
    model: str
    tables: dict
    # The kinds of figure that its report must have, besides traces and the model.
    figures: set


GAUSSIANS = """
param alpha = 1 ~ Gamma(1, 1)
plate Cluster open
data points(x: real, y: real)
pi ~ CRP(Cluster, alpha)
for k in Cluster {
  across[k] ~ NormalInverseGamma(0, 0.05, 2, 1)
  up[k] ~ NormalInverseGamma(0, 0.05, 2, 1)
}
for n in points {
  z[n] ~ Categorical(pi)
  observe n.x ~ Normal(across[z[n]])
  observe n.y ~ Normal(up[z[n]])
}
"""

BLOCKS = """
plate Block = 3
plate Node
data dyads(a: Node, b: Node, linked: bool, amount: int)
for {g, h} in Block { density[{g, h}] ~ Beta(1, 1) }
for g in Block { for h in Block { rate[g, h] ~ Gamma(1, 1) } }
for i in Node { block[i] ~ Uniform(Block) }
for e in dyads {
  observe e.linked ~ Bernoulli(density[{block[e.a], block[e.b]}])
  observe e.amount ~ Poisson(rate[block[e.a], block[e.b]])
}
"""

ANNOTATORS = """
plate Item, Rater, Class
data ratings(item: Item, rater: Rater, said: Class)
prevalence ~ Dirichlet(Class, 1)
for r in Rater {
  for k in Class { confusion[r, k] ~ Dirichlet(Class, 1) }
}
for i in Item { truth[i] ~ Categorical(prevalence) }
for n in ratings { observe n.said ~ Categorical(confusion[n.rater, truth[n.item]]) }
"""

AUTHORS = """
plate Topic = 3
plate Doc, Author, Word
data wrote(doc: Doc, author: Author)
data tokens(doc: Doc, word: Word)
rate ~ Beta(1, 1)
common ~ Dirichlet(Word, 0.1)
for k in Topic { phi[k] ~ Dirichlet(Word, 0.1) }
for a in Author { theta[a] ~ Dirichlet(Topic, 0.5) }
for r in wrote { count authors[r.doc, r.author] }
for n in tokens {
  writer[n] ~ Empirical(authors[n.doc], 0)
  z[n] ~ Categorical(theta[writer[n]])
  topical[n] ~ Bernoulli(rate)
  if topical[n] { observe n.word ~ Categorical(phi[z[n]]) } else {
    observe n.word ~ Categorical(common)
  }
}
"""

BATTERS = """
plate Player
plate Era = 2
data seasons(player: Player, tries: int, hits: int)
era ~ Uniform(Era)
for p in Player { skill[p] ~ Beta(2, 6) }
for n in seasons { observe n.hits ~ Binomial(n.tries, skill[n.player]) }
"""


def cases():
    rng = random.Random(1)
    centres = [(-5, 0), (0, 5), (5, -1)] * 60
    points = [[round(rng.gauss(mean, 1), 2) for mean in centre] for centre in centres]
    dyads = [
        (f"n{a}", f"n{b}", rng.random() < (0.9 if a % 3 == b % 3 else 0.1), a % 3 * 4 + b % 3)
        for a in range(18)
        for b in range(18)
        if a != b
    ]
    classes = ["cat", "dog", "fox"]
    ratings = [
        (f"i{i}", f"r{r}", classes[i % 3] if rng.random() > r / 10 else rng.choice(classes))
        for i in range(70)
        for r in range(5)
    ]
    wrote = [(f"d{d}", f"a{(d + 3 * i) % 39}") for d in range(39) for i in range(2)]
    tokens = [(f"d{d}", f"w{d % 3}_{rng.randrange(6)}") for d in range(39) for _ in range(12)]
    sentences = [(s, f"w{i % 3}_{rng.randrange(6)}") for s in range(30) for i in range(9)]
    seasons = [(f"p{p}", 40, rng.randrange(20)) for p in range(80)]
    return {
        "coin": Case(COIN, {"tosses": "heads\ntrue\nfalse\ntrue\n"}, {"table"}),
        "gaussians": Case(
            GAUSSIANS,
            {"points": csv_text("x,y", points)},
            {"histogram", "scatter", "cards", "table"},
        ),
        "blocks": Case(
            BLOCKS, {"dyads": csv_text("a,b,linked,amount", dyads)}, {"network", "matrix", "cards"}
        ),
        "annotators": Case(
            ANNOTATORS,
            {"ratings": csv_text("item,rater,said", ratings)},
            {"panels", "cards", "table"},
        ),
        "authors": Case(
            AUTHORS,
            {"wrote": csv_text("doc,author", wrote), "tokens": csv_text("doc,word", tokens)},
            {"cards", "lists", "matrix", "table"},
        ),
        "batters": Case(BATTERS, {"seasons": csv_text("player,tries,hits", seasons)}, {"table"}),
        "chain": Case(
            "hmm",
            {"tokens": csv_text("sentence,word", sentences)},
            {"network", "sequences", "cards", "matrix", "table"},
        ),
    }
