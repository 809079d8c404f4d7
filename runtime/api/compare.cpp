// How well a run's latents agree with known labels, a simulation's truth or another run.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

#include "runtime/api/gtm.hpp"
#include "runtime/assess/agreement.hpp"
#include "runtime/data/cells.hpp"
#include "runtime/data/header.hpp"
#include "runtime/data/missing.hpp"
#include "runtime/data/spelling.hpp"
#include "runtime/data/unicode.hpp"
#include "runtime/results/manifest.hpp"
#include "runtime/results/overview.hpp"
#include "runtime/results/result_file.hpp"

namespace gtm {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

/// A small table of text, read by the names of its columns.
class TextTable {
 public:
  TextTable(const std::string& path, const Strings& wanted, const std::string& encoding = {})
      : path(path) {
    TextFile text(path, encoding);
    text.read_all();
    header = find_header(text, wanted);
    for_each_row(text, header, [&](const Record& record) {
      Strings& row = rows.emplace_back();
      for (const std::string_view field : record.fields) {
        row.push_back(plain_spelling(from_field(trimmed(field))));
      }
      row.resize(header.names.size());
      lines.push_back(record.line);
    });
    if (rows.empty()) fail_in_file(path, header.line, "there are no rows to compare");
  }

  [[nodiscard]] int column(const std::string& name, std::string_view option) const {
    const std::vector<int> found = header.find(name);
    if (found.size() == 1) return found[0];
    fail_in_file(
        path, header.line,
        fmt::format("{} column is called `{}`; the header has `{}`",
                    found.empty() ? "no" : "more than one", name, fmt::join(header.names, "`, `")),
        fmt::format("name one of them with {}", option));
  }

  std::string path;
  Header header;
  std::vector<Strings> rows;
  std::vector<std::int64_t> lines;
};

Json latent_in(const fs::path& run, const std::string& name) {
  Strings names;
  for (const Json& latent : read_manifest(run).value("latents", Json::array())) {
    if (names.emplace_back(latent.at("name")) == name) return latent;
  }
  fail_usage(fmt::format("{} has no latent variable `{}`", run.string(), name),
             suggest(name, names, "its latent variables are"));
}

TextTable read_verified_table(const fs::path& file, const Strings& column_names) {
  verify_result_file(file);
  return {file.string(), column_names};
}

TextTable table_of(const fs::path& run, const std::string& latent) {
  return read_verified_table(run / latent_in(run, latent).at("file").get<std::string>(),
                             {"value", "probability"});
}

/// The places of a latent's index columns in its file, less those of labels.
std::vector<int> id_columns(const Json& latent) {
  std::vector<int> places;
  const Json& index = latent.at("index");
  for (int i = 0; i < std::ssize(index); ++i) {
    if (index[i].at("kind") != "label") places.push_back(i);
  }
  return places;
}

/// For each row of `own`, the row of `other` that speaks of the same thing, or -1. Rows are joined
/// by the index columns if `other` has them all, and equal keys in order; otherwise all in order.
std::vector<std::int64_t> join(const TextTable& own, const std::vector<int>& ids,
                               const TextTable& other, int label_column, bool merges_spellings) {
  std::vector<int> columns;
  Strings names;
  for (const int id : ids) {
    const std::vector<int> found = other.header.find(names.emplace_back(own.header.names[id]));
    columns.push_back(found.empty() ? -1 : found[0]);
  }
  if (std::ranges::count(columns, -1) > 0) {
    if (other.rows.size() != own.rows.size()) {
      fail_in_file(other.path, other.header.line,
                   fmt::format("this has {}, and {} has {}", counted(std::ssize(other.rows), "row"),
                               own.path, own.rows.size()),
                   fmt::format("give it a row for each, in order, or the columns `{}` to join by",
                               fmt::join(names, "`, `")));
    }
    columns.clear();
  }
  std::map<Strings, std::vector<std::int64_t>> waiting;
  for (auto row = std::ssize(other.rows) - 1; row >= 0; --row) {
    Strings key;
    for (const int column : columns) {
      key.push_back(get_label_key(other.rows[row][column], merges_spellings));
    }
    waiting[key].push_back(row);
  }
  const auto key_of = [&](const Strings& row) {
    Strings key;
    for (const int id : std::span(ids).first(columns.size())) {
      key.push_back(get_label_key(row[id], merges_spellings));
    }
    return key;
  };
  std::vector<std::int64_t> partners;
  for (const Strings& row : own.rows) {
    std::vector<std::int64_t>& same = waiting[key_of(row)];
    partners.push_back(same.empty() ? -1 : same.back());
    if (!same.empty()) same.pop_back();
  }
  for (std::size_t row = 0; row < partners.size() && !columns.empty(); ++row) {
    // A row that is left over, for a thing that has its label already, must agree with it.
    for (const std::int64_t spare : waiting[key_of(own.rows[row])]) {
      if (other.rows[spare][label_column] == other.rows[partners[row]][label_column]) continue;
      fail_in_file(other.path, other.lines[spare],
                   fmt::format("this row and line {} give one item different labels",
                               other.lines[partners[row]]),
                   "keep one of them");
    }
  }
  return partners;
}

/// For a file of a latent's values, which ends in `mode,marginal` if it has modes.
std::string get_label_column_name(const TextTable& table) {
  const Strings& names = table.header.names;
  const bool has_mode =
      names.size() >= 4 && names.back() == "marginal" && names[names.size() - 2] == "mode";
  return has_mode ? "mode" : "value";
}

Comparison compare_variables(const fs::path& run, const fs::path& other,
                             const CompareOptions& options) {
  const bool is_other_run = fs::is_directory(other);
  const Strings& columns = options.columns.empty() ? options.variables : options.columns;
  if (columns.size() != options.variables.size()) {
    fail_usage("--columns needs one name for each of --var");
  }
  MemberNumbers found_labels;
  const Reading& reading = options.reading;
  MemberNumbers true_labels({}, merges_spellings(reading));
  // The check points into the tables, so they are all kept.
  SpellingCheck spellings;
  std::deque<TextTable> known_tables;
  MemberNumbers strata_labels;
  Labelling found;
  Labelling truth;
  std::vector<std::int32_t> strata;
  std::int64_t unmatched = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const TextTable own = table_of(run, options.variables[i]);
    const fs::path of_simulation = other / "truth" / (columns[i] + ".csv");
    const TextTable& known = known_tables.emplace_back(
        !is_other_run               ? TextTable(other.string(), columns, options.reading.encoding)
        : fs::exists(of_simulation) ? read_verified_table(of_simulation, {"value"})
                                    : table_of(other, columns[i]));
    const bool by_value =
        is_other_run || (options.columns.empty() && known.header.find(columns[i]).empty() &&
                         !known.header.find("value").empty());
    const int label_column =
        known.column(by_value ? get_label_column_name(known) : columns[i], "--columns");
    const std::size_t own_column = get_summary_column(latent_in(run, options.variables[i]));
    const int stratum_column = options.by.empty() ? -1 : own.column(options.by, "--by");
    const std::vector<std::int64_t> partners =
        join(own, id_columns(latent_in(run, options.variables[i])), known, label_column,
             merges_spellings(reading));
    const std::string& label_name = known.header.names[label_column];
    const MissingValues missing(
        reading, known.path, {label_name},
        is_other_run ? MissingValues::Holds::Notes : MissingValues::Holds::Labels);
    check_missing_columns(reading, known.header.names);
    found.emplace_back();
    truth.emplace_back();
    for (std::size_t row = 0; row < partners.size(); ++row) {
      // An item with no known label is left out, and counted.
      if (partners[row] < 0) continue;
      const std::string& label = known.rows[partners[row]][label_column];
      const std::int64_t line = known.lines[partners[row]];
      if (missing.has(label, line)) continue;
      if (!is_other_run && reading.spellings.empty()) {
        if (const auto twin = spellings.twin_of(label)) {
          fail_on_spellings(known.path, line, label_name, *twin, label);
        }
      }
      found[i].push_back(found_labels.number(own.rows[row][own_column]));
      truth[i].push_back(true_labels.number(label));
      if (i == 0 && stratum_column >= 0) {
        strata.push_back(strata_labels.number(own.rows[row][stratum_column]));
      }
    }
    if (found[i].empty()) {
      fail_in_file(known.path, known.header.line,
                   "no row here has a label for a row of " + own.path);
    }
    if (found[i].size() != found[0].size()) {
      fail_usage("the variables of --var must have labels for the same items");
    }
    unmatched = std::ssize(partners) - std::ssize(found[i]);
  }
  const auto [variation, information, error] = agreement(found, truth, strata);
  return {fmt::format("{}", fmt::join(options.variables, ",")),
          std::ssize(found[0]),
          unmatched,
          variation,
          information,
          error};
}

}  // namespace

std::vector<Comparison> compare(const fs::path& run, const fs::path& other,
                                const CompareOptions& options) {
  if (!options.variables.empty()) return {compare_variables(run, other, options)};
  Strings names;
  for (const Json& latent : read_manifest(run).value("latents", Json::array())) {
    names.push_back(latent.at("name"));
  }
  if (names.empty()) fail_usage("this run has no latent variable to compare");
  if (names.size() > 1 && !fs::is_directory(other)) {
    fail_usage("say which latent variable to compare, with --var",
               suggest("", names, "the run has"));
  }
  std::vector<Comparison> comparisons;
  for (const std::string& name : names) {
    comparisons.push_back(
        compare_variables(run, other, {{name}, options.columns, options.by, options.reading}));
  }
  return comparisons;
}

}  // namespace gtm
