#include <algorithm>

#include "tests/support/cases.hpp"

namespace gtm::test {
namespace {

const char* const tokens = "doc,word\na,tax\na,tax\nb,law\na,war\nb,tax\n";
const char* const votes =
    "event,entity,choice\n1,A,yes\n1,B,yes\n1,C,no\n2,A,yes\n2,C,maybe\n3,B,no\n";
const char* const event_words = "event,word\n1,arms\n1,arms\n2,arms\n2,rights\n";
const char* const links = "source,target\na,b\nb,b\n";
const char* const node_words = "node,word\na,steel\nc,glass\n";
const char* const flows =
    "source,target,amount,trials\na,b,4,6\nb,a,0,2\nc,c,1,1\nd,a,3,9\na,b,2,2\n";

std::vector<Case> shipped_cases() {
  const std::vector<Setting> roles = {
      {"K", "2"}, {"alpha", "[0.4,0.9,1.3,0.6]"}, {"beta", "0.3"}, {"gamma", "0.5"}};
  const std::vector<Setting> groups = {{"T", "2"},
                                       {"G", "2"},
                                       {"alpha", "[0.8,1.7]"},
                                       {"eta", "0.7"},
                                       {"beta_same", "1.2"},
                                       {"beta_different", "0.6"},
                                       {"text_weight", "1.5"}};
  return {
      {"lda",
       "lda",
       {{"K", "3"}, {"alpha", "[0.4,0.9,1.3]"}, {"beta", "0.6"}},
       {{"tokens", tokens}}},
      {"unigrams", "unigrams", {{"K", "3"}, {"eta", "0.6"}}, {{"tokens", tokens}}},
      {"hmm",
       "hmm",
       {{"K", "3"}, {"alpha", "[0.4,0.9,1.3]"}, {"beta", "0.5"}},
       {{"tokens", "sentence,word\n1,the\n2,a\n1,the\n1,dog\n3,dog\n"}}},
      {"gt", "gt", groups, {{"votes", votes}, {"words", event_words}}},
      {"two-stage",
       "two-stage",
       groups,
       {{"votes", votes}, {"words", event_words}, {"topics", "event,topic\n1,2\n3,1\n"}}},
      {"blockstructures", "blockstructures", {{"G", "3"}}, {{"votes", votes}}},
      {"sb", "sb", {{"K", "3"}, {"alpha", "0.3"}, {"beta", "0.4"}}, {{"links", links}}},
      {"sbt", "sbt", roles, {{"links", links}, {"words", node_words}}},
      {"revsbt", "revsbt", roles, {{"links", links}, {"words", node_words}}},
      {"infsbt",
       "infsbt",
       {{"alpha", "0.4"}, {"beta", "0.3"}, {"gamma", "0.5"}, {"eta", "1.7"}},
       {{"links", links}, {"words", node_words}}},
      {"infsbt-normalised",
       "infsbt-normalised",
       {{"alpha", "0.4"}, {"beta", "0.3"}, {"gamma", "0.5"}, {"eta", "1.7"}},
       {{"links", links}, {"words", node_words}}},
      {"mmsb",
       "mmsb",
       {{"K", "2"}, {"alpha", "0.7"}, {"beta_linked", "0.4"}},
       {{"dyads", "source,target,linked\na,b,1\nb,a,0\nb,b,1\n"}}},
  };
}

std::vector<Case> written_cases() {
  return {
      {"binomial blocks",
       R"(plate Block = 3
plate Node
data flows(source: Node, target: Node, amount: int, trials: int)
pi ~ Dirichlet(Block, [0.5, 1, 2])
for {g, h} in Block { p[{g, h}] ~ Beta(1.5 + 2 * (g == h), 0.7) }
for i in Node { block[i] ~ Categorical(pi) }
for e in flows { observe e.amount ~ Binomial(e.trials, p[{block[e.source], block[e.target]}]) }
weight p = 0.7
)",
       {},
       {{"flows", flows}}},
      {"infinite relational",
       R"(plate Block open
plate Node
data flows(source: Node, target: Node, amount: int)
pi ~ CRP(Block, 1.3)
for g in Block { for h in Block { rate[g, h] ~ Gamma(1.5, 0.7) } }
for i in Node { block[i] ~ Categorical(pi) }
for e in flows { observe e.amount ~ Poisson(rate[block[e.source], block[e.target]]) }
)",
       {},
       {{"flows", flows}}},
      {"gaussians",
       R"(plate Cluster open
data points(value: real)
pi ~ CRP(Cluster, 0.8)
for k in Cluster { component[k] ~ NormalInverseGamma(0.5, 0.2, 2, 1.5) }
for n in points {
  z[n] ~ Categorical(pi)
  observe n.value ~ Normal(component[z[n]])
}
)",
       {},
       {{"points", "value\n-1.9\n-1.2\n0.1\n2.4\n2.4\n"}}},
      {"background",
       R"(plate Topic = 2
plate Doc, Word
data tokens(doc: Doc, word: Word)
rate ~ Beta(2, 1)
common ~ Dirichlet(Word, 0.4)
for k in Topic { phi[k] ~ Dirichlet(Word, 0.7) }
for d in Doc { topic[d] ~ Uniform(Topic) }
for n in tokens {
  topical[n] ~ Bernoulli(rate)
  if topical[n] { observe n.word ~ Categorical(phi[topic[n.doc]]) }
  else { observe n.word ~ Categorical(common) }
}
)",
       {},
       {{"tokens", tokens}}},
      {"authors",
       R"(plate Doc, Word, Author
data authors(doc: Doc, author: Author)
data tokens(doc: Doc, word: Word)
for a in Author { phi[a] ~ Dirichlet(Word, 0.5) }
for r in authors { count wrote[r.doc, r.author] }
for n in tokens {
  by[n] ~ Empirical(wrote[n.doc], 0)
  observe n.word ~ Categorical(phi[by[n]])
}
)",
       {},
       {{"tokens", tokens}, {"authors", "doc,author\nc,w\na,x\na,y\na,y\nb,x\nb,y\nc,z\n"}}},
      {"biterms",
       R"(plate Topic = 2
plate Doc, Word
data tokens(doc: Doc, word: Word)
theta ~ Dirichlet(Topic, [0.6, 1.1])
for k in Topic { phi[k] ~ Dirichlet(Word, 0.8) }
for x, y in pairs(tokens) by doc {
  z[y, x] ~ Categorical(theta)
  observe x.word ~ Categorical(phi[z[x, y]])
  observe y.word ~ Categorical(phi[z[x, y]])
}
)",
       {},
       {{"tokens", tokens}}},
      {"ratings",
       R"(plate Group = 2
plate Film, Critic
data ratings(film: Film, critic: Critic, stars: int) key(film, critic)
for c in Critic { group[c] ~ Uniform(Group) }
for {g, h} in Group {
  rate[{g, h}] ~ Gamma(2, 0.5)
  for f in Film { alike[f, {g, h}] ~ Beta(1.2, 0.6) }
}
for x, y in pairs(ratings) by film {
  let both = {group[x.critic], group[y.critic]}
  observe x.stars == y.stars ~ Bernoulli(alike[x.film, both])
  observe x.stars + y.stars ~ Poisson(rate[both])
}
)",
       {},
       {{"ratings", "film,critic,stars\n1,a,5\n1,b,5\n1,c,0\n2,a,2\n2,c,5\n2,d,2\n3,d,0\n"}}},
      {"pointers",
       R"(plate Node
data links(source: Node, target: Node)
for i in Node {
  phi[i] ~ Dirichlet(Node, 0.6)
  leader[i] ~ Uniform(Node)
}
for l in links { observe l.target ~ Categorical(phi[leader[leader[l.source]]]) }
)",
       {},
       {{"links", "source,target\na,b\nb,b\nc,a\na,b\n"}}},
      {"second order",
       R"(plate State = 2
plate Doc, Word
data tokens(doc: Doc, word: Word)
for a in State {
  if a == 1 { emit[a] ~ Dirichlet(Word, 0.3) } else { emit[a] ~ Dirichlet(Word, 2) }
  for b in State { next[a, b] ~ Dirichlet(State, [0.5, 0.9]) }
}
for n in tokens {
  if not first(n) and not first(prev(n)) { z[n] ~ Categorical(next[z[prev(prev(n))], z[prev(n)]]) }
  else { z[n] ~ Uniform(State) }
  observe n.word ~ Categorical(emit[z[n]])
}
)",
       {},
       {{"tokens", tokens}}},
      {"own family",
       R"(family Rate(shape: real, rate: real) {
  stat n: int, time: real
  distribution Waiting(p: parameter) gives y: real {
    require y > 0
    n += 1
    time += y
  }
  log_marginal = log_gamma(shape + n) - log_gamma(shape) + shape * log(rate) - (shape + n) * log(rate + time)
}
plate Kind = 3
data waits(time: real)
for k in Kind { speed[k] ~ Rate(1.2, 0.8) }
for n in waits {
  z[n] ~ Uniform(Kind)
  observe n.time ~ Waiting(speed[z[n]])
}
)",
       {},
       {{"waits", "time\n0.1\n0.3\n4\n7.5\n"}}},
  };
}

}  // namespace

const std::vector<Case>& tiny_cases() {
  static const std::vector<Case> cases = [] {
    std::vector<Case> all = shipped_cases();
    std::ranges::copy(written_cases(), std::back_inserter(all));
    return all;
  }();
  return cases;
}

Case tiny_case(const std::string& name, const std::vector<Setting>& settings) {
  const std::vector<Case>& cases =
      find_named(tiny_cases(), name) >= 0 ? tiny_cases() : catalogue_cases();
  Case found = cases.at(find_named(cases, name));
  std::ranges::copy(settings, std::back_inserter(found.settings));
  return found;
}

}  // namespace gtm::test
