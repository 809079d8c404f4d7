// Drops the words that are in too few documents, or in too many.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/draft.hpp"
#include "runtime/data/numbers.hpp"

namespace gtm {
namespace {

/// `5` is a number of documents; `0.5` and `50%` are shares of them.
double parse_frequency(const char* option, std::string_view text, double documents) {
  const bool is_percent = text.ends_with('%');
  const bool is_share = is_percent || text.find('.') != std::string_view::npos;
  const std::string_view digits = text.substr(0, text.size() - (is_percent ? 1 : 0));
  const double value =
      parse_number(digits, std::chars_format::fixed).value_or(-1) / (is_percent ? 100 : 1);
  if (!(value >= 0) || (is_share && value > 1)) {
    fail_usage(
        fmt::format("{} {}: expected a number of documents such as 5, or a share of them "
                    "such as 0.5 or 50%",
                    option, printable(text)));
  }
  // 0.29 of 100 is 29, whatever the last bit says.
  return is_share ? std::round(value * documents * 1e6) / 1e6 : value;
}

/// For each word, the documents that have it. Gives the number of documents too.
std::pair<std::vector<std::int32_t>, std::int64_t> count_documents(const Draft& draft, int plate,
                                                                   const std::vector<int>& tables) {
  std::map<int, std::vector<int>> by_documents;
  for (const int id : tables) by_documents[draft.model.tables[id].columns[0].type.of].push_back(id);
  std::vector<std::int32_t> frequencies(draft.labels[plate].size());
  std::int64_t documents = 0;
  for (const auto& [of, ids] : by_documents) {
    documents +=
        std::max<std::int64_t>(std::ssize(draft.labels[of]), draft.model.plates[of].fixed_size);
    std::vector<std::pair<std::int32_t, std::int32_t>> uses;
    for (const int id : ids) {
      const Rows& rows = draft.tables[id].rows;
      for (std::int64_t row = 0; row < rows.count; ++row) {
        uses.emplace_back(rows.columns[0].codes[row], rows.columns.back().codes[row]);
      }
    }
    const auto document = [](const auto& use) { return use.first; };
    if (!std::ranges::is_sorted(uses, {}, document)) std::ranges::sort(uses, {}, document);
    std::vector<std::int32_t> latest(frequencies.size(), -1);
    for (const auto& [in, word] : uses) {
      frequencies[word] += std::exchange(latest[word], in) != in ? 1 : 0;
    }
  }
  return {frequencies, documents};
}

/// Tables whose documents are counted together, for words of one plate.
struct FrequencyGroup {
  int plate = 0;
  /// The one table that has limits of its own, or -1 for all that have none.
  int own_table = -1;
  auto operator<=>(const FrequencyGroup&) const = default;
};

bool has_own_limits(const DraftTable& table) {
  if (table.input == nullptr) return false;
  const FileOptions& own = table.input->file().options;
  return !own.min_df.empty() || !own.max_df.empty();
}

/// The words that are outside the limits of `tables`. Adds a line about them to `notes`.
Marks mark_words_outside_limits(const Draft& draft, FrequencyGroup group,
                                const std::vector<int>& tables, std::string& notes) {
  const FileOptions& options = draft.tables[tables[0]].input->options;
  const auto [frequencies, documents] = count_documents(draft, group.plate, tables);
  const auto all = static_cast<double>(documents);
  const double least =
      options.min_df.empty() ? 0 : parse_frequency("--min-df", options.min_df, all);
  const double most =
      options.max_df.empty() ? all : parse_frequency("--max-df", options.max_df, all);
  Marks dropped;
  std::int64_t rare = 0;
  std::int64_t common = 0;
  std::int64_t kept = 0;
  for (const std::int32_t frequency : frequencies) {
    // A word that these tables lack belongs to others.
    const bool is_elsewhere = frequency == 0 && group.own_table >= 0;
    dropped.push_back(!is_elsewhere && (frequency < least || frequency > most));
    if (!is_elsewhere) ++(!dropped.back() ? kept : frequency < least ? rare : common);
  }
  std::string name = draft.model.plates[group.plate].name;
  if (group.own_table >= 0) name += " in " + draft.model.tables[group.own_table].name;
  std::string text;
  const auto say = [&, documents = documents](std::int64_t words, const char* side, double limit) {
    text += fmt::format("{}{} for being in {} than {} of the {}", text.empty() ? "" : ", and ",
                        counted(words, "word"), side, limit, counted(documents, "document"));
  };
  if (!options.min_df.empty()) say(rare, "fewer", std::ceil(least));
  if (!options.max_df.empty()) say(common, "more", std::floor(most));
  if (kept == 0 && rare + common > 0) {
    fail_usage(fmt::format("--min-df and --max-df leave `{}` empty: they drop {}", name, text));
  }
  notes += fmt::format("{}: dropped {}\n", name, text);
  return dropped;
}

std::map<FrequencyGroup, std::vector<int>> group_limited_tables(const Draft& draft) {
  std::map<FrequencyGroup, std::vector<int>> groups;
  bool has_shared_limits = false;
  for (int id = 0; id < std::ssize(draft.tables); ++id) {
    const Input* input = draft.tables[id].input;
    if (input == nullptr || (input->options.min_df + input->options.max_df).empty()) continue;
    const bool is_own = has_own_limits(draft.tables[id]);
    const Table& table = draft.model.tables[id];
    has_shared_limits = has_shared_limits || !is_own;
    if (draft.has_words(id)) {
      groups[{table.columns.back().type.of, is_own ? id : -1}].push_back(id);
    } else if (is_own) {
      fail_usage(fmt::format("--min-df and --max-df drop words, and `{}` holds none", table.name));
    }
  }
  if (has_shared_limits && groups.empty()) {
    fail_usage("--min-df and --max-df drop words, and no table holds any");
  }
  return groups;
}

}  // namespace

void limit_document_frequency(Draft& draft, std::string& notes) {
  for (const auto& [group, tables] : group_limited_tables(draft)) {
    const Marks dropped = mark_words_outside_limits(draft, group, tables, notes);
    Marks unused = dropped;
    for (int id = 0; id < std::ssize(draft.tables); ++id) {
      const DraftTable& table = draft.tables[id];
      if (table.input == nullptr) continue;
      const std::vector<int> columns = draft.columns_of(id, group.plate);
      if (group.own_table >= 0 ? id == group.own_table : !has_own_limits(table)) {
        table.input->report.outside_frequency += draft.drop_rows(id, columns, dropped);
        continue;
      }
      for (const int column : columns) {
        const Marks is_used = draft.members_in(id, column);
        for (std::size_t word = 0; word < unused.size(); ++word) {
          if (is_used[word]) unused[word] = false;
        }
      }
    }
    draft.forget(group.plate, unused);
  }
}

}  // namespace gtm
