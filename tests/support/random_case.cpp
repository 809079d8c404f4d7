// Writes random models. Expressions are built by type, so each model passes the checker.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tests/support/cases.hpp"

namespace gtm::test {
namespace {

using Strings = std::vector<std::string>;

/// A value that a loop offers, such as `n.word` of type Word.
struct Term {
  std::string type;
  std::string text;
};

struct Loop {
  std::string header;
  /// Its own indices, for a declaration.
  std::vector<Term> axes;
  std::vector<Term> terms;
};

struct Declared {
  std::string name;
  Strings index_types;
  /// For a parameter, its family or the type that it gives.
  std::string type;
};

enum Over : std::uint8_t { Tokens, Links, Docs, Nodes, NodesAndA, PairsOfA, PairsOfVotes };

/// In the order of `Over`.
const std::vector<Loop>& loops() {
  static const std::vector<Loop> all = {
      {"for n in tokens by doc",
       {{"token", "n"}},
       {{"token", "n"},
        {"Doc", "n.doc"},
        {"Word", "n.word"},
        {"bool", "n.flag"},
        {"int", "n.amount"},
        {"real", "n.x"},
        {"Node", "posts[n.doc].author"}}},
      {"for l in links",
       {{"link", "l"}},
       {{"link", "l"},
        {"Node", "l.source"},
        {"Node", "l.target"},
        {"int", "l.amount"},
        {"bool", "(l.amount > 1)"}}},
      {"for d in Doc",
       {{"Doc", "d"}},
       {{"Doc", "d"}, {"Node", "posts[d].author"}, {"A", "posts[d].label"}}},
      {"for i in Node", {{"Node", "i"}}, {{"Node", "i"}}},
      {"for i in Node { for a in A", {{"A", "a"}, {"Node", "i"}}, {{"Node", "i"}, {"A", "a"}}},
      {"for {g, h} in A", {{"{A}", "{g, h}"}}, {{"A", "g"}, {"A", "h"}}},
      {"for x, y in pairs(votes) by event",
       {{"pair", "x, y"}},
       {{"pair", "x, y"},
        {"Doc", "x.event"},
        {"Node", "x.entity"},
        {"Node", "y.entity"},
        {"Word", "y.choice"},
        {"bool", "(x.choice == y.choice)"}}},
  };
  return all;
}

class Writer {
 public:
  Writer(std::uint64_t seed, bool is_large) : random_(seed), seed_(seed), is_large_(is_large) {}

  Case write() {
    is_open_ = chance(0.25);
    is_keyed_ = chance(0.7);
    text_ = fmt::format(
        "param alpha = 0.7{}\nplate A = {}\nplate B{}\nplate Doc, Node, Word\n",
        chance(0.2) ? " ~ Gamma(2, 1)" : "", pick<int>({1, 2, 2, 3, 3, 4, 5, 9}),
        is_open_ ? " open" : fmt::format(" = {}", pick<int>({2, 3, 3, 17}) * (is_large_ ? 9 : 1)));
    text_ +=
        "data tokens(doc: Doc, word: Word, flag: bool, amount: int, x: real)\n"
        "data links(source: Node, target: Node, amount: int)\n"
        "data posts(doc: Doc, author: Node, label: A) key(doc)\n";
    text_ += fmt::format("data votes(event: Doc, entity: Node, choice: Word){}\n",
                         is_keyed_ ? " key(event, entity)" : "");
    open_pairs_ = chance(0.4);
    if (is_open_) text_ += open_pairs_ ? "prior ~ CRP2(B, 0.6, 1.4)\n" : "prior ~ CRP(B, alpha)\n";
    for (std::int64_t i = 2 + random_.below(2); i > 0; --i) add_latent();
    if (chance(0.4)) add_counts();
    for (std::int64_t i = 1 + random_.below(3); i > 0; --i) add_observation();
    if (chance(0.5)) add_symmetric_pairs();
    for (const Declared& latent : latents_) {
      if (latent.index_types == Strings{"Doc"} && latent.type == "A" && chance(0.5)) {
        text_ += fmt::format(
            "for r in posts {{ if r.label == 1 {{ given {}[r.doc] = r.label }} }}\n", latent.name);
      }
    }
    if (!parameters_.empty() && chance(0.3)) {
      text_ += fmt::format("weight {} = {}\n", pick(parameters_).name, pick<double>({0.5, 2, 3.7}));
    }
    return {fmt::format("random-{}", seed_), text_, {}, is_large_ ? make_large_data() : data()};
  }

 private:
  bool chance(double probability) { return random_.uniform() < probability; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices.at(random_.below(std::ssize(choices)));
  }

  /// An expression of `type` in the current loop, or nothing.
  std::string value(const std::string& type, int depth) {
    if (type.starts_with('{')) {
      const std::string a = value(type.substr(1, 1), depth);
      const std::string b = value(type.substr(1, 1), depth);
      return a.empty() || b.empty() || (a == "1" && b == "1") ? "" : "{" + a + ", " + b + "}";
    }
    Strings choices;
    for (const Declared& latent : depth > 0 ? latents_ : std::vector<Declared>{}) {
      const std::string read = latent.type == type ? instance(latent, depth - 1) : "";
      if (!read.empty()) choices.insert(choices.end(), 3, read);
    }
    for (const Term& term : terms_) {
      if (term.type == type) choices.push_back(term.text);
    }
    if (choices.empty() && type == "A") return "1";
    return choices.empty() ? "" : pick(choices);
  }

  std::string instance(const Declared& declared, int depth) {
    Strings indices;
    for (const std::string& type : declared.index_types) {
      if (indices.emplace_back(value(type, depth)).empty()) return "";
    }
    return indices.empty() ? declared.name
                           : fmt::format("{}[{}]", declared.name, fmt::join(indices, ", "));
  }

  std::string condition() {
    const std::string type = pick<std::string>({"A", "A", "B", "bool", "bool", "Node"});
    const std::string a = value(type, 2);
    if (a.empty()) return "true";
    if (type == "bool") return chance(0.3) ? "not " + a + " or " + value("bool", 1) : a;
    const std::string b = value(type, 2);
    return b.empty() ? "true" : a + (chance(0.5) ? " == " : " != ") + b;
  }

  std::string declare_parameter(const std::string& prior, const Strings& index_types) {
    const std::string name = fmt::format("p{}", parameters_.size());
    Strings indices;
    std::string closing;
    for (const std::string& type : index_types) {
      const bool is_pair = type.starts_with('{');
      indices.push_back(
          fmt::format(fmt::runtime(is_pair ? "{{u{0}, v{0}}}" : "u{0}"), indices.size()));
      text_ += fmt::format("for {} in {} {{ ", indices.back(), is_pair ? type.substr(1, 1) : type);
      closing += " }";
    }
    text_ += fmt::format("{}{} ~ {}{}\n", name,
                         indices.empty() ? "" : fmt::format("[{}]", fmt::join(indices, ", ")),
                         prior, closing);
    parameters_.push_back({name, index_types, prior});
    return name;
  }

  /// An instance of a parameter with this prior, often one that other statements draw from too.
  std::string parameter(const std::string& prior) {
    for (const Declared& known : parameters_) {
      const std::string read = known.type == prior && chance(0.7) ? instance(known, 2) : "";
      if (!read.empty()) return read;
    }
    Strings types;
    Strings indices;
    for (int tries = 0; tries < 4 && types.size() < 2; ++tries) {
      const std::string type = pick<std::string>({"A", "A", "B", "B", "{A}", "{B}", "Doc", "Node"});
      const std::string index = value(type, 2);
      if (index.empty()) continue;
      types.push_back(type);
      indices.push_back(index);
    }
    const std::string name = declare_parameter(prior, types);
    return indices.empty() ? name : fmt::format("{}[{}]", name, fmt::join(indices, ", "));
  }

  std::string distribution(const std::string& type) {
    if (type == "bool") return "Bernoulli(" + parameter("Beta(alpha, 1.9)") + ")";
    if (type == "real") {
      return "Normal(" + parameter("NormalInverseGamma(alpha, 0.5, 1.5, 2)") + ")";
    }
    if (type == "int") {
      return chance(0.5) ? "Poisson(" + parameter("Gamma(1.5, alpha)") + ")"
                         : "Binomial(6, " + parameter("Beta(alpha, 1.9)") + ")";
    }
    if (is_open_ && type.starts_with('B')) return "Categorical(prior)";
    if (type.find('*') == std::string::npos && chance(0.15)) return "Uniform(" + type + ")";
    return "Categorical(" + parameter("Dirichlet(" + type + ", alpha)") + ")";
  }

  std::string draw(const std::string& target, const std::string& type) {
    const auto arm = [&] { return target + " ~ " + distribution(type); };
    if (chance(0.65)) return arm();
    const std::string test = condition();
    const std::string then = arm();
    return fmt::format("if {} {{ {} }} else {{ {} }}", test, then, arm());
  }

  void add_loop(const Loop& loop, const std::string& body) {
    text_ +=
        fmt::format("{} {{\n  {}\n}}{}\n", loop.header, body, loop.axes.size() > 1 ? " }" : "");
  }

  void add_latent() {
    const Loop loop = pick(loops());
    terms_ = loop.terms;
    Strings types = {pick<std::string>({"A", "A", "A", "B", "B", "bool", "Node"})};
    if (types[0] == "B" && is_open_ ? open_pairs_ : types[0] == "A" && chance(0.3)) {
      types.push_back(is_open_ ? types[0] : pick<std::string>({"A", "B"}));
    }
    std::vector<Declared> block;
    Strings targets;
    for (const std::string& type : types) {
      std::vector<Term> axes = loop.axes;
      if (chance(0.5)) std::ranges::reverse(axes);
      Declared& latent = block.emplace_back(
          Declared{fmt::format("z{}", latents_.size() + block.size()), {}, type});
      Strings indices;
      for (const Term& axis : axes) {
        latent.index_types.push_back(axis.type);
        indices.push_back(axis.text);
      }
      targets.push_back(fmt::format("{}[{}]", latent.name, fmt::join(indices, ", ")));
    }
    const std::string target =
        fmt::format(fmt::runtime(targets.size() == 1 ? "{}" : "({})"), fmt::join(targets, ", "));
    const std::string type = fmt::format("{}", fmt::join(types, " * "));
    std::string body = draw(target, type);
    if (loop.axes[0].type == "token" && chance(0.6)) {
      terms_.insert(terms_.end(), 9, {types[0], block[0].name + "[prev(n)]"});
      body = fmt::format("if first(n) {{ {} }} else {{ {} }}", body, draw(target, type));
    }
    add_loop(loop, body);
    std::ranges::copy(block, std::back_inserter(latents_));
  }

  void add_observation() {
    const Loop loop = pick<Loop>({loops()[Tokens], loops()[Tokens], loops()[Links], loops()[Links],
                                  loops()[Docs], loops()[PairsOfVotes]});
    terms_ = loop.terms;
    std::vector<Term> observable = loop.terms;
    std::erase_if(observable, [](const Term& term) {
      return term.type == "token" || term.type == "link" || term.type == "pair";
    });
    const Term observed = pick(observable);
    add_loop(loop, draw("observe " + observed.text, observed.type));
  }

  void add_counts() {
    const Declared counted = pick(latents_);
    const auto loop = std::ranges::find_if(loops(), [&](const Loop& each) {
      return std::ranges::is_permutation(each.axes, counted.index_types, {}, &Term::type);
    });
    if (loop == loops().end() || counted.type == "bool") return;
    terms_ = loop->terms;
    const std::string read = instance(counted, 0);
    const bool unsmoothed =
        (is_open_ && counted.type == "B") || (chance(0.4) && counted.index_types[0] != "{A}");
    add_loop(*loop, fmt::format("count tally[{}]", read));
    add_loop(loops()[Tokens],
             fmt::format("zc[n] ~ Empirical(tally, {})\n  count uses[zc[n], n.word]",
                         unsmoothed ? "0" : "alpha"));
    latents_.push_back({"zc", {"token"}, counted.type});
    terms_ = loops()[Tokens].terms;
    add_loop(loops()[Tokens],
             fmt::format("observe n.word ~ Empirical(uses[{}], 0.3)", value(counted.type, 2)));
  }

  /// Pairs that can be folded into a histogram, which a random statement seldom is.
  void add_symmetric_pairs() {
    const std::string type = chance(0.6) ? "A" : "B";
    terms_ = {{"Node", "@.entity"}, {"Doc", "@.event"}};
    std::string of_x = value(type, 2);
    if (of_x.find('@') == std::string::npos) return;
    std::string of_y = of_x;
    std::ranges::replace(of_x, '@', 'x');
    std::ranges::replace(of_y, '@', 'y');
    terms_ = {{"Doc", "x.event"}};
    const std::string shared_type = pick<std::string>({"Doc", "Doc", "A"});
    const std::string name = declare_parameter("Beta(0.8, alpha)", {shared_type, "{" + type + "}"});
    const std::string read =
        fmt::format("observe x.choice == y.choice ~ Bernoulli({}[{}, {{{}, {}}}])", name,
                    value(shared_type, 1), of_x, of_y);
    const std::string other = declare_parameter("Beta(2, 1)", {});
    Loop loop = loops()[PairsOfVotes];
    if (chance(0.15)) loop.header = "for x, y in pairs(votes)";
    add_loop(
        loop,
        chance(0.75)
            ? read
            : fmt::format(
                  "if {} == {} {{ {} }} else {{ observe x.choice == y.choice ~ Bernoulli({}) }}",
                  of_x, of_y, read, other));
  }

  static std::map<std::string, std::string> make_headers() {
    return {{"tokens", "doc,word,flag,amount,x\n"},
            {"links", "source,target,amount\n"},
            {"posts", "doc,author,label\n"},
            {"votes", "event,entity,choice\n"}};
  }

  /// The reference tries every two rows of `votes`, so that table stays short.
  std::map<std::string, std::string> make_large_data() {
    constexpr int doc_count = 40;
    constexpr int node_count = 30;
    std::map<std::string, std::string> tables = make_headers();
    const auto draw_skewed = [&](int count) { return random_.below(1 + random_.below(count)); };
    for (int row = 0; row < 4000; ++row) {
      tables["tokens"] +=
          fmt::format("{},{},{},{},{:.2f}\n", row / 100, draw_skewed(60), random_.below(2),
                      random_.below(6), 4 * random_.uniform() - 1);
    }
    for (int row = 0; row < 1500; ++row) {
      tables["links"] += fmt::format("{},{},{}\n", random_.below(node_count),
                                     draw_skewed(node_count), random_.below(4));
    }
    for (int doc = 0; doc < doc_count; ++doc) {
      tables["posts"] += fmt::format("{},{},1\n", doc, random_.below(node_count));
      for (int entity = 0; entity < node_count && doc < 4; ++entity) {
        tables["votes"] += fmt::format(
            "{},{},{}\n", doc, is_keyed_ ? entity : random_.below(node_count), random_.below(2));
      }
    }
    return tables;
  }

  std::map<std::string, std::string> data() {
    std::map<std::string, std::string> tables = make_headers();
    const auto any = [&](int count) { return random_.below(count); };
    for (int row = 0; row < 7; ++row) {
      tables["tokens"] += fmt::format("{},{},{},{},{:.2f}\n", any(3), any(3), any(2), any(6),
                                      4 * random_.uniform() - 1);
    }
    for (int row = 0; row < 6; ++row) {
      tables["links"] += fmt::format("{},{},{}\n", any(4), any(3), any(4));
    }
    for (int doc = 0; doc < 4; ++doc) {
      tables["posts"] += fmt::format("{},{},1\n", doc, any(4));
      for (int entity = 0; entity < 4 - doc; ++entity) {
        tables["votes"] += fmt::format("{},{},{}\n", doc, is_keyed_ ? entity : any(3), any(2));
      }
    }
    return tables;
  }

  Random random_;
  std::uint64_t seed_;
  bool is_large_;
  bool is_open_ = false;
  bool open_pairs_ = false;
  bool is_keyed_ = false;
  std::string text_;
  std::vector<Term> terms_;
  std::vector<Declared> latents_;
  std::vector<Declared> parameters_;
};

}  // namespace

std::string random_rows(const std::string& header, int rows, int firsts, int seconds) {
  Random random(rows);
  std::string text = header + "\n";
  for (int row = 0; row < rows; ++row) {
    const std::int64_t first = random.below(firsts);
    text += fmt::format("{},{}\n", first, random.below(1 + random.below(seconds)));
  }
  return text;
}

Case random_case(std::uint64_t seed) { return Writer(seed, false).write(); }

Case make_large_random_case(std::uint64_t seed) { return Writer(seed, true).write(); }

}  // namespace gtm::test
