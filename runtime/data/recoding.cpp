#include "runtime/data/recoding.hpp"

#include <fmt/format.h>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/csv.hpp"
#include "runtime/data/spelling.hpp"
#include "runtime/data/unicode.hpp"
#include "runtime/data/words.hpp"

namespace gtm {
namespace {

std::string show_rule(const std::string& text) { return "--recode " + printable(shell_word(text)); }

RecodeRule parse_rule(const std::string& text) {
  const std::size_t equals = text.find('=');
  std::size_t colon = std::string::npos;
  bool is_quoted = false;
  for (std::size_t i = std::min(equals, text.size()); i < text.size(); ++i) {
    is_quoted = is_quoted != (text[i] == '"');
    if (text[i] == ':' && !is_quoted) colon = i;
  }
  if (equals == 0 || colon == std::string::npos || split_list(text.substr(colon + 1)).size() != 1) {
    fail_usage(show_rule(text) + ": expected COLUMN=VALUES:REPLACEMENT",
               "give one option for each replacement, as in --recode vote=1,2,3:yea");
  }
  return {text, std::string(trimmed(text.substr(0, equals))),
          split_list(text.substr(equals + 1, colon - equals - 1)),
          split_list(text.substr(colon + 1))[0]};
}

}  // namespace

Recoder::Recoder(const std::vector<RecodeRule*>& rules, KeyFunction get_key)
    : get_key_(std::move(get_key)) {
  for (RecodeRule* rule : rules) {
    for (const std::string& value : rule->values) {
      const RecodeRule* first = rules_by_key_.try_emplace(get_key_(value), rule).first->second;
      if (first->replacement == rule->replacement) continue;
      fail_usage(fmt::format("{} and {} both replace \"{}\"", show_rule(first->text),
                             show_rule(rule->text), printable(value)));
    }
  }
}

std::string_view Recoder::recode(std::string_view value) {
  if (is_empty()) return value;
  const RecodeRule* rule = rules_by_value_.find_or(value, [&]() -> RecodeRule* {
    const auto found = rules_by_key_.find(get_key_(from_field(trimmed(value))));
    if (found == rules_by_key_.end()) return nullptr;
    found->second->has_matched = true;
    return found->second;
  });
  return rule != nullptr ? rule->replacement : value;
}

Recoding::Recoding(const Reading& reading) : merges_spellings_(merges_spellings(reading)) {
  for (const std::string& text : reading.recode) rules_.push_back(parse_rule(text));
}

std::vector<RecodeRule*> Recoding::bind_rules(const std::string& table,
                                              std::vector<std::string> names) {
  std::vector<RecodeRule*> rules;
  if (rules_.empty()) return rules;
  for (std::size_t i = 0, count = names.size(); i < count; ++i) {
    names.push_back(table + "." + names[i]);
  }
  for (RecodeRule& rule : rules_) {
    if (!has_name(names, rule.column)) continue;
    rule.is_bound = true;
    rules.push_back(&rule);
  }
  return rules;
}

Recoder Recoding::bind_column(const std::string& table, const std::vector<std::string>& names) {
  return {bind_rules(table, names), [merges = merges_spellings_](std::string_view value) {
            return get_label_key(without_zero_decimals(value), merges);
          }};
}

Recoder Recoding::bind_words(const std::string& table, const std::vector<std::string>& names) {
  return {bind_rules(table, names), fold_phrase};
}

void Recoding::check_bound(const std::vector<std::string>& columns) const {
  for (const RecodeRule& rule : rules_) {
    if (rule.is_bound) continue;
    fail_usage(
        fmt::format("{}: no file has a column `{}`", show_rule(rule.text), printable(rule.column)),
        printable(suggest(rule.column, columns, "the columns are")));
  }
}

std::string Recoding::describe_unmatched() const {
  std::string notes;
  for (const RecodeRule& rule : rules_) {
    if (rule.is_bound && !rule.has_matched) {
      notes += fmt::format("note: {} matches no value\n", show_rule(rule.text));
    }
  }
  return notes;
}

}  // namespace gtm
