#include "tests/support/cases.hpp"

namespace gtm::test {
namespace {

const char* const four_tokens = "doc,word\na,tax\na,tax\nb,law\na,war\n";
const char* const three_tokens = "doc,word\na,tax\nb,law\na,law\n";
/// With a self-loop, a repeated edge and a pair that is linked both ways.
const char* const edges = "source,target\na,b\nb,a\nc,c\nd,a\na,b\nb,c\n";
const char* const labels = "doc,label\nc,w\na,x\na,y\na,y\nb,y\nb,z\n";

std::vector<Case> shipped_catalogue() {
  const std::vector<Setting> topics = {{"K", "2"}, {"alpha", "[0.4,1.3]"}, {"beta", "0.6"}};
  const auto with = [](std::vector<Setting> settings, const std::vector<Setting>& more) {
    settings.insert(settings.end(), more.begin(), more.end());
    return settings;
  };
  const std::vector<Setting> blocks = {
      {"alpha", "0.7"}, {"beta_linked", "0.4"}, {"beta_unlinked", "1.3"}};
  std::vector<Case> cases = {
      {"author-topic",
       {},
       topics,
       {{"tokens", three_tokens}, {"authors", "doc,author\nc,w\na,x\na,y\na,y\nb,y\nb,z\n"}}},
      {"author-recipient-topic",
       {},
       topics,
       {{"tokens", "message,word\na,tax\nb,law\na,law\n"},
        {"messages", "message,author\na,x\nb,x\n"},
        {"recipients", "message,recipient\na,y\na,z\nb,z\nb,x\n"}}},
      {"labelled-lda",
       {},
       {{"alpha", "0.7"}, {"beta", "0.4"}},
       {{"tokens", four_tokens}, {"labels", labels}}},
      {"seeded-lda",
       {},
       with(topics, {{"K", "3"}, {"alpha", "0.5"}, {"mu", "2.5"}}),
       {{"tokens", four_tokens}, {"seeds", "topic,word\n1,tax\n1,law\n3,war\n3,unused\n"}}},
      {"naive-bayes",
       {},
       {{"beta", "0.7"}},
       {{"tokens", "doc,word\na,tax\nb,law\nc,tax\nc,law\nd,war\nd,tax\ne,war\n"},
        {"labels", "doc,class\na,x\nb,y\nf,z\n"}}},
      {"biterm", {}, topics, {{"tokens", "doc,word\na,tax\na,tax\nb,law\na,war\nb,tax\n"}}},
      {"correspondence-lda",
       {},
       with(topics, {{"gamma", "0.5"}, {"smoothing", "0.3"}}),
       {{"tokens", three_tokens}, {"tags", "doc,tag\na,red\nb,red\nc,blue\n"}}},
      {"block-lda",
       {},
       with(topics, {{"alpha_links", "[0.4,0.9,1.3,0.6]"}, {"gamma", "0.5"}}),
       {{"tokens", "doc,word\na,tax\na,law\n"},
        {"mentions", "doc,entity\na,x\nb,y\n"},
        {"links", "source,target\nx,y\n"}}},
      {"sbm", {}, with(blocks, {{"K", "3"}}), {{"edges", edges}}},
      {"sbm-undirected", {}, with(blocks, {{"K", "3"}}), {{"edges", edges}}},
      {"irm", {}, blocks, {{"edges", std::string(edges) + "e,a\n"}}},
      {"dp-words",
       {},
       {{"alpha", "1.4"}, {"beta", "0.6"}},
       {{"tokens", "doc,word\na,tax\na,tax\nb,law\nc,tax\nc,law\nd,war\n"}}},
      {"dp-gaussians",
       {},
       {{"scale", "1.5"}},
       {{"values", "item,feature,value\na,x,-1.9\na,y,0.3\nb,x,-1.2\nc,x,0.4\nc,y,2\nd,y,1.7\n"}}},
      {"latent-class",
       {},
       {{"K", "2"}, {"alpha", "[0.6,1.5]"}, {"beta", "0.7"}},
       {{"answers",
         "person,question,answer\na,q,yes\nb,q,no\nc,q,yes\na,r,low\nb,r,high\nc,r,no\nd,r,"
         "low\n"}}},
      {"dawid-skene",
       {},
       {{"beta_right", "1.8"}},
       {{"ratings", "item,rater,label\na,x,cat\na,y,dog\nb,x,dog\nb,y,dog\nc,x,cow\na,x,cat\n"}}},
  };
  for (Case& it : cases) it.model = it.name;
  return cases;
}

std::vector<Case> other_uses_of_has() {
  return {
      {"pachinko with known concentrations",
       R"(plate Super = 2
plate Topic = 2
param gamma[Super, Topic] = [0.3, 1.4, 0.9, 0.5]
plate Doc, Word
data tokens(doc: Doc, word: Word)
for k in Topic { phi[k] ~ Dirichlet(Word, 0.6) }
for d in Doc {
  theta[d] ~ Dirichlet(Super, 0.8)
  for s in Super { psi[d, s] ~ Dirichlet(k in Topic, gamma[s, k]) }
}
for n in tokens {
  super[n] ~ Categorical(theta[n.doc])
  z[n] ~ Categorical(psi[n.doc, super[n]])
  observe n.word ~ Categorical(phi[z[n]])
}
)",
       {},
       {{"tokens", three_tokens}}},
      // Neither variable could leave its branch alone, and the last branch has no leaf.
      {"tree of topics",
       R"(plate Super = 3
plate Topic = 3
plate Doc, Word
data tokens(doc: Doc, word: Word)
data children(parent: Super, child: Topic)
top ~ Dirichlet(Super, [0.6, 1.2, 0.8])
for k in Topic { phi[k] ~ Dirichlet(Word, 0.6) }
for s in Super { psi[s] ~ Dirichlet(k in Topic, [0.5, 1, 2] * has(children, s, k)) }
for n in tokens {
  super[n] ~ Categorical(top)
  z[n] ~ Categorical(psi[super[n]])
  observe n.word ~ Categorical(phi[z[n]])
}
)",
       {},
       {{"tokens", four_tokens}, {"children", "parent,child\n1,1\n1,3\n2,2\n"}}},
      {"left to right",
       R"(plate State = 3
plate Doc, Word
data tokens(doc: Doc, word: Word)
data steps(from: State, to: State, weight: real)
for k in State {
  next[k] ~ Dirichlet(j in State, 0.7 * has(steps, k, j, _) + has(steps, k, j, 2))
  emit[k] ~ Dirichlet(Word, 0.5)
}
for n in tokens by doc {
  if first(n) { z[n] ~ Uniform(State) } else { z[n] ~ Categorical(next[z[prev(n)]]) }
  observe n.word ~ Categorical(emit[z[n]])
}
)",
       {},
       {{"tokens", "doc,word\na,x\na,y\na,x\na,y\n"},
        {"steps", "from,to,weight\n1,1,1\n1,2,2\n2,2,1\n2,3,1\n3,3,2\n"}}},
      {"words that a class cannot use",
       R"(plate Class = 3
plate Doc, Word
data tokens(doc: Doc, word: Word)
data banned(class: Class, word: Word)
data priors(word: Word, size: real) key(word)
for k in Class { phi[k] ~ Dirichlet(w in Word, priors[w].size * (not has(banned, k, w))) }
for d in Doc { class[d] ~ Uniform(Class) }
for n in tokens { observe n.word ~ Categorical(phi[class[n.doc]]) }
)",
       {},
       {{"tokens", "doc,word\na,tax\na,law\nb,law\nb,law\nc,war\nd,tax\n"},
        {"banned", "class,word\n1,tax\n3,war\n"},
        {"priors", "word,size\ntax,0.5\nlaw,1.5\nwar,0.8\nunused,0\n"}}},
      {"seeds behind a switch",
       R"(plate Topic = 3
plate Doc, Word
data tokens(doc: Doc, word: Word)
data seeds(topic: Topic, word: Word)
rate ~ Beta(1.5, 1)
for k in Topic {
  phi[k] ~ Dirichlet(Word, 0.6)
  seeded[k] ~ Dirichlet(w in Word, 0.8 * has(seeds, k, w))
}
for n in tokens {
  z[n] ~ Uniform(Topic)
  x[n] ~ Bernoulli(rate)
  if x[n] { observe n.word ~ Categorical(seeded[z[n]]) } else { observe n.word ~ Categorical(phi[z[n]]) }
}
)",
       {},
       {{"tokens", three_tokens}, {"seeds", "topic,word\n1,tax\n1,law\n2,law\n"}}},
      {"planted partition",
       R"(plate Block = 3
plate Node
data edges(source: Node, target: Node)
pi ~ Dirichlet(Block, [0.5, 1.2, 0.8])
for k in Block { within[k] ~ Beta(2, 1.2) }
between ~ Beta(0.6, 1.5)
for i in Node { block[i] ~ Categorical(pi) }
for i in Node { for j in Node { if i != j {
  if block[i] == block[j] {
    observe has(edges, i, j) ~ Bernoulli(within[block[i]])
  } else {
    observe has(edges, i, j) ~ Bernoulli(between)
  }
} } }
)",
       {},
       {{"edges", "source,target\na,b\nb,a\nb,c\nd,c\na,a\n"}}},
      {"two kinds of node",
       R"(plate Kind open
plate Genre = 2
plate User, Film, Act
data acts(act: Act, user: User, film: Film)
pi ~ CRP(Kind, 1.2)
for a in Act { for g in Kind { for h in Genre { p[a, g, h] ~ Beta(0.6, 1.1) } } }
for u in User { kind[u] ~ Categorical(pi) }
for f in Film { genre[f] ~ Uniform(Genre) }
for a in Act { for u in User { for f in Film {
  observe has(acts, a, u, f) ~ Bernoulli(p[a, kind[u], genre[f]])
} } }
)",
       {},
       {{"acts", "act,user,film\nsaw,a,x\nsaw,b,x\nliked,a,x\nsaw,c,y\nliked,b,z\n"}}},
  };
}

}  // namespace

const std::vector<Case>& catalogue_cases() {
  static const std::vector<Case> cases = [] {
    std::vector<Case> all = shipped_catalogue();
    std::ranges::copy(other_uses_of_has(), std::back_inserter(all));
    return all;
  }();
  return cases;
}

}  // namespace gtm::test
