#include "compiler/syntax/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

struct Habit {
  /// Separated by spaces.
  std::string_view spellings;
  std::string_view advice;
};

constexpr std::string_view drawn_with_tilde =
    "a variable is drawn with `~`, as in `p ~ Beta(1, 1)`; `let NAME = ...` names an expression, "
    "and `param NAME = ...` a constant";

constexpr auto first_words = std::to_array<Habit>({
    {"data parameters transformed model generated functions",
     "a model has no blocks: declare each table as in `data tokens(doc: Doc, word: Word)`, and "
     "each unknown by drawing it, as in `p ~ Beta(1, 1)`"},
    {"int real vector simplex matrix array",
     "a variable gets its type from the `~` that draws it; a constant is `param K = 3`, and data "
     "are columns of a table"},
    {"target", "to add a term to the log joint, define a `distribution` with a `log_base`"},
    {"import from with def", "a model file is not Python, and needs no imports or wrapper"},
    {"elif elseif", "write `else if`"},
    {"else", "`else` comes right after the `}` of an `if`"},
    {"end", "a body ends with `}`"},
    {"support stat origin log_marginal log_density log_likelihood estimate log_base",
     "this line belongs inside a `family` or a `distribution`"},
});

constexpr auto symbols = std::to_array<Habit>({
    {"// /*", "a comment starts with `#`"},
    {"^ *", "there are no powers; multiply, as in `x * x`"},
    {"\" '", "a model cannot name a label of the data; put the comparison in a `bool` column"},
    {"=", "`==` compares, and arguments go by position, without names"},
    {"[", "this takes a whole name, without indices"},
    {";", "a statement ends with its line, and needs no `;`"},
    {"T[", "a distribution cannot be truncated, since its prior would no longer be conjugate"},
    {"&", "write `and`"},
    {"|", "write `or`"},
    {"!", "write `not`"},
});

template <class Matches>
std::string_view advice_for(std::span<const Habit> habits, Matches matches) {
  for (auto [spellings, advice] : habits) {
    while (!spellings.empty()) {
      const std::string_view spelling = spellings.substr(0, spellings.find(' '));
      if (matches(spelling)) return advice;
      spellings.remove_prefix(std::min(spelling.size() + 1, spellings.size()));
    }
  }
  return {};
}

std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string_view first_word(std::string_view line) {
  return line.substr(0, line.find_first_of(" \t\r\n([{<=:+"));
}

/// For a line that is no statement at all.
std::string advise_on_statement(std::string_view line) {
  if (line.starts_with('}')) return "this `}` closes nothing";
  const std::string_view word = first_word(line);
  const std::string_view rest = without_indent(line.substr(word.size()));
  if (rest.starts_with('=') || rest.starts_with("<-")) return std::string(drawn_with_tilde);
  const std::string_view habit = advice_for(first_words, [&](auto w) { return w == word; });
  if (!habit.empty()) return std::string(habit);
  std::string keyword = suggest(word,
                                {"param", "plate", "data", "for", "if", "let", "observe", "count",
                                 "weight", "given", "use", "family", "distribution"},
                                "");
  return keyword.ends_with('?') ? keyword : "";
}

/// For a statement that goes wrong where `rest` begins.
std::string_view advise_within(std::string_view line, std::string_view rest,
                               std::string_view expected) {
  const std::string_view word = first_word(line);
  const bool at_line_end = rest.empty() || rest.starts_with('\r') || rest.starts_with('#');
  if (expected.starts_with("`~`") && (rest.starts_with('=') || rest.starts_with("<-"))) {
    return word == "observe" ? "write `observe COLUMN ~ DISTRIBUTION`" : drawn_with_tilde;
  }
  if (expected.starts_with("`~`") || (word == "data" && rest.starts_with('{'))) {
    return advice_for(first_words, [&](auto w) { return w == word; });
  }
  if (word == "param" && rest.starts_with('~')) {
    return "a sampled param needs a start, as in `param alpha = 1 ~ Gamma(1, 1)`";
  }
  if (word == "plate" && expected == "the end of the line" && !rest.starts_with(';')) {
    return "write `plate Topic = 20`, `plate Doc, Word` or `plate Role open`";
  }
  if (expected == "`{`" && (at_line_end || rest == ":" || rest == ":\r")) {
    return "a body stands in braces, and its `{` goes on this line";
  }
  if (word == "for" && rest.starts_with(':')) {
    return "a loop runs over a plate or a table, as in `for k in Topic { }`";
  }
  if (word == "for" && (rest.starts_with('(') || expected.starts_with("`in`"))) {
    return "a loop is written `for k in Topic { }`";
  }
  if (rest.starts_with('(') && expected == "the end of the line") {
    return "a distribution has a plain name, with no module before it: `Beta(1, 1)`";
  }
  if (at_line_end && expected.starts_with("`,` or")) return "a bracket is still open here";
  return advice_for(symbols, [&](auto symbol) { return rest.starts_with(symbol); });
}

}  // namespace

void fail_expected(const Span& span, std::string_view expected) {
  const std::string_view text = span.source->text;
  const std::string_view so_far = text.substr(0, text.find('\n', span.begin));
  const std::string_view line = without_indent(so_far.substr(so_far.rfind('\n') + 1));
  const std::string_view rest = so_far.substr(span.begin);
  std::string advice = expected.starts_with("a statement") ? advise_on_statement(rest) : "";
  if (advice.empty()) advice = advise_within(line, rest, expected);
  fail(span, fmt::format("expected {}", expected), advice);
}

}  // namespace gtm
