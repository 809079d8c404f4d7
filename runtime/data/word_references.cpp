// Matches seed words and the like to the vocabulary.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "compiler/model/table_uses.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/data/draft.hpp"
#include "runtime/data/roles.hpp"
#include "runtime/data/words.hpp"

namespace gtm {
namespace {

class WordIndex {
 public:
  explicit WordIndex(std::span<const std::string> words) : words_(words) {
    entries_.reserve(words.size());
    for (std::int32_t word = 0; word < std::ssize(words); ++word) {
      entries_.emplace_back(fold_phrase(words[word]), word);
    }
    std::ranges::sort(entries_);
  }

  /// The word that is spelt as `pattern`; or else those that are in any letter case, or that start
  /// with what stands before its last `*`.
  [[nodiscard]] std::vector<std::int32_t> match_pattern(const std::string& pattern) const {
    const std::string key = fold_phrase(pattern);
    std::vector<std::int32_t> matches = find_words(key, false);
    for (const std::int32_t word : matches) {
      if (words_[word] == pattern) return {word};
    }
    return matches.empty() && key.ends_with('*') ? find_words(key.substr(0, key.size() - 1), true)
                                                 : matches;
  }

 private:
  using Entry = std::pair<std::string, std::int32_t>;

  [[nodiscard]] std::vector<std::int32_t> find_words(const std::string& key, bool is_prefix) const {
    std::vector<std::int32_t> matches;
    for (auto entry = std::ranges::lower_bound(entries_, key, {}, &Entry::first);
         entry != entries_.end() &&
         (is_prefix ? entry->first.starts_with(key) : entry->first == key);
         ++entry) {
      matches.push_back(entry->second);
    }
    return matches;
  }

  std::span<const std::string> words_;
  std::vector<Entry> entries_;
};

/// Gives each row a copy for each match of its code in `column`.
Rows expand_rows(const Rows& rows, int column,
                 const std::vector<std::vector<std::int32_t>>& matches) {
  Rows expanded{0, std::vector<Cells>(rows.columns.size()), rows.file, Lines()};
  for (std::int64_t row = 0; row < rows.count; ++row) {
    for (const std::int32_t word : matches[rows.columns[column].codes[row]]) {
      for (std::size_t i = 0; i < rows.columns.size(); ++i) {
        const auto& [codes, numbers] = rows.columns[i];
        codes.empty() ? expanded.columns[i].numbers.push_back(numbers[row])
                      : expanded.columns[i].codes.push_back(codes[row]);
      }
      expanded.columns[column].codes.back() = word;
      expanded.lines.append(rows.lines.at(row));
      ++expanded.count;
    }
  }
  return expanded;
}

std::string describe_unmatched_patterns(std::vector<std::string> patterns, const std::string& path,
                                        const std::string& plate_name, bool are_added) {
  constexpr std::size_t max_listed_count = 200;
  const std::int64_t count = std::ssize(patterns);
  if (patterns.size() > max_listed_count) {
    patterns.resize(max_listed_count);
    patterns.emplace_back("...");
  }
  return printable(fmt::format("warning: {} in {} matched no `{}`, and {} the vocabulary: \"{}\"",
                               counted(count, "word"), path, plate_name,
                               are_added ? "joined" : "stayed out of",
                               fmt::join(patterns, "\", \""))) +
         "\n";
}

/// Whether a table says which values can be drawn at all. It then lists words that may not occur.
bool defines_support(const Model& model, int table) {
  return std::ranges::any_of(
      model.draws, [&](const Draw& draw) { return !has_nodes({draw.possible}, table).empty(); });
}

}  // namespace

std::vector<int> find_reference_columns(const Model& model, int table,
                                        const std::vector<bool>& has_words) {
  std::vector<int> found;
  if (!is_read_as_set(model, table) || observes_rows(model, table)) return found;
  const std::vector<Column>& columns = model.tables[table].columns;
  for (int i = 0; i < std::ssize(columns); ++i) {
    const int plate = data_plate(model, columns[i].type);
    if (plate >= 0 && has_words[plate]) found.push_back(i);
  }
  return found;
}

void resolve_word_references(Draft& draft, std::string& notes) {
  for (int id = 0; id < std::ssize(draft.tables); ++id) {
    DraftTable& table = draft.tables[id];
    for (const auto& [column, patterns] : std::exchange(table.patterns, {})) {
      const int plate = draft.model.tables[id].columns[column].type.of;
      std::vector<std::string>& words = draft.labels[plate];
      const bool adds_words = defines_support(draft.model, id);
      const bool is_fitted = draft.known[plate] > 0 && !adds_words;
      const WordIndex index({words.data(), is_fitted ? draft.known[plate] : words.size()});
      std::vector<std::vector<std::int32_t>> matches;
      std::vector<std::string> unmatched;
      for (const std::string& pattern : patterns) {
        if (!matches.emplace_back(index.match_pattern(pattern)).empty()) continue;
        if (adds_words)
          matches.back() = {static_cast<std::int32_t>(words.size() + unmatched.size())};
        unmatched.push_back(pattern);
      }
      if (adds_words) words.insert(words.end(), unmatched.begin(), unmatched.end());
      table.rows = expand_rows(table.rows, column, matches);
      table.blanks.clear();
      if (unmatched.empty()) continue;
      notes += describe_unmatched_patterns(std::move(unmatched), table.rows.file,
                                           draft.model.plates[plate].name, adds_words);
    }
  }
}

}  // namespace gtm
