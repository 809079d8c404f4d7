#include "compiler/analyse/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

constexpr std::array reserved = {"param", "plate", "data",  "for",    "observe", "let",
                                 "if",    "else",  "count", "weight", "given",   "use",
                                 "and",   "or",    "not",   "true",   "false"};

}  // namespace

std::string describe(const Symbol& symbol) {
  constexpr std::array<const char*, std::variant_size_v<Symbol>> descriptions = {
      "a value",           "a plate",     "a table",           "a param",
      "a latent variable", "a parameter", "a pair of members", "a value for each member"};
  return descriptions.at(symbol.index());
}

void Names::foresee(const std::vector<ast::Name>& names) {
  foreseen_.insert(foreseen_.end(), names.begin(), names.end());
}

void Names::declare(const ast::Name& name, Symbol symbol, bool global) {
  if (std::ranges::find(reserved, name.text) != reserved.end()) {
    fail(name.span, fmt::format("`{}` is a reserved word", name.text), "choose another name");
  }
  if (find(name.text) != nullptr) fail_taken(name);
  if (entries_.size() == max_names) {
    fail(name.span, "this model has more than " + counted(max_names, "name"),
         "index one name by a plate, in place of many names");
  }
  entries_.push_back({name, std::move(symbol), global});
}

void Names::fail_taken(const ast::Name& name) const {
  const Entry& earlier =
      *std::ranges::find(entries_, name.text, [](const Entry& e) { return e.name.text; });
  fail(name.span,
       fmt::format("`{}` is already {}, declared on line {}", name.text, describe(earlier.symbol),
                   earlier.name.span.line()),
       "choose another name");
}

const Symbol* Names::find(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (entry.name.text == name) return &entry.symbol;
  }
  return nullptr;
}

const Symbol& Names::at(const ast::Name& name) const {
  if (const Symbol* symbol = find(name.text)) return *symbol;
  const auto elsewhere = std::ranges::find(foreseen_, name.text, &ast::Name::text);
  if (elsewhere != foreseen_.end() && elsewhere->span.line() < name.span.line()) {
    fail(name.span, fmt::format("`{}` is not defined here", name.text),
         fmt::format("the `{}` of line {} lasts only until the `}}` of its loop or `if`", name.text,
                     elsewhere->span.line()));
  }
  if (elsewhere != foreseen_.end() && elsewhere->span.line() > name.span.line()) {
    fail(name.span, fmt::format("`{}` is not defined yet", name.text),
         fmt::format("names are defined before they are used, and this one is declared on line {}",
                     elsewhere->span.line()));
  }
  std::vector<std::string> known;
  known.reserve(entries_.size());
  for (const Entry& entry : entries_) known.push_back(entry.name.text);
  fail(name.span, fmt::format("`{}` is not defined", name.text),
       known.empty()
           ? "names are defined before they are used"
           : suggest(name.text, known, "names are defined before they are used; so far there are"));
}

void Names::forget_locals(std::size_t mark) {
  const auto first = entries_.begin() + static_cast<std::ptrdiff_t>(mark);
  entries_.erase(std::remove_if(first, entries_.end(), [](const Entry& e) { return !e.global; }),
                 entries_.end());
}

}  // namespace gtm
