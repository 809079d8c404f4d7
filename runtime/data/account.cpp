#include "runtime/data/account.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/csv.hpp"
#include "runtime/data/file_format.hpp"

namespace gtm {
namespace {

using Form = TableFile::Form;

/// Numbers that were misread show in their range.
std::string describe_values(const Input& input, const Table& table, const Rows& rows) {
  std::string text;
  for (std::size_t i = 0; i < table.columns.size() && rows.count > 0; ++i) {
    const auto& [codes, numbers] = rows.columns[i];
    if (!numbers.empty()) {
      const auto [least, most] = std::ranges::minmax(numbers);
      text += fmt::format("  `{}` runs from {} to {}\n", printable(input.names[i]), least, most);
    } else if (table.columns[i].type == bool_type) {
      text += fmt::format("  `{}` is true in {}\n", printable(input.names[i]),
                          counted(std::ranges::count(codes, 1), "row"));
    }
  }
  return text;
}

std::string describe_source(const Input& input, const Model& model) {
  const LoadReport& report = input.report;
  const TableFile& file = report.file;
  if (file.form == Form::Labels) {
    const auto labels = std::span(input.names).subspan(1);
    return fmt::format("{}: {} for {} from {}", file.table,
                       labels.empty() ? "a row" : fmt::format("`{}`", fmt::join(labels, "`, `")),
                       counted(report.rows, "member"), file.path);
  }
  std::string text =
      fmt::format("{}: {} from {}", file.table, counted(report.rows, "row"), file.path);
  if (file.has_text()) {
    text +=
        fmt::format(" ({}, {} with no words left; {} dropped)", counted(report.file_rows, "text"),
                    report.empty_rows, counted(report.stop_words_dropped, "stop word"));
  } else if (file.form == Form::Counts) {
    text += fmt::format(" ({})", counted(report.file_rows, "count"));
  } else if (file.form == Form::Wide) {
    std::vector<std::string> headings;
    headings.reserve(input.cell_fields.size());
    for (const int field : input.cell_fields) headings.push_back(input.header.names[field]);
    std::erase(headings, "");
    text += fmt::format(" ({} of `{}` by {} of `{}`, {} to {})", counted(report.file_rows, "row"),
                        file.wide_rows, counted(std::ssize(headings), "column"),
                        model.tables[input.target].columns[input.heading_column].name,
                        headings.front(), headings.back());
  }
  return text;
}

std::string describe_omitted_columns(const Input& input) {
  if (input.omitted_names.empty()) return "";
  std::vector<std::string> names = input.names;
  names.insert(names.end(), input.omitted_names.begin(), input.omitted_names.end());
  std::ranges::transform(names, names.begin(), to_quoted);
  const std::string option = fmt::format("{}={}", input.file().table, fmt::join(names, ","));
  return printable(fmt::format("  `{}` left out of the results; to keep {}, add --columns {}",
                               fmt::join(input.omitted_names, "`, `"),
                               input.omitted_names.size() == 1 ? "it" : "them",
                               shell_word(option))) +
         "\n";
}

}  // namespace

std::string account_for(const Input& input, const Model& model, const Dataset& data) {
  const LoadReport& report = input.report;
  std::string text = printable(describe_source(input, model));
  text += report.header_line > 1
              ? fmt::format(", below the header on line {}\n", report.header_line)
              : "\n";
  const auto add = [&](std::int64_t count, std::string_view noun, const std::string& fate) {
    if (count > 0) text += fmt::format("  {} {}\n", counted(count, noun), printable(fate));
  };
  if (!report.assumption.empty()) text += "  " + printable(report.assumption) + "\n";
  if (!report.unread_count_column.empty()) {
    text += fmt::format("  the column `{}` is not read, so each row counts once\n",
                        printable(report.unread_count_column));
  }
  if (input.presence_field >= 0 && !is_count_format(get_file_format(report.file.path))) {
    text += fmt::format(
        "  the model only asks whether a row exists, so `{}` counts only where it is 0\n",
        printable(input.header.names[input.presence_field]));
  }
  add(input.presence_field >= 0 ? report.empty_rows : 0, "row", "left out for holding 0");
  add(report.file.skipped_row_count.value_or(0), "row", "skipped by --skip-rows");
  add(report.files_ignored, "file", "ignored for not ending in .txt");
  add(report.marks_dropped, "punctuation mark",
      report.marks_dropped == 1 ? "or symbol dropped" : "or symbols dropped");
  add(report.unlisted, "member",
      input.chooses_subjects ? "with no row in it, and so dropped by --where"
                             : "with no row in it");
  add(report.unmatched, "id", "in it and in no table, and so not in the fit");
  add(report.filtered, report.file.has_text() ? "text" : "row", "dropped by --where");
  for (const auto& [column, cells, first_line] : report.missing) {
    add(cells, report.file.form == Form::Wide ? "cell" : "row",
        fmt::format("skipped for a missing `{}`{}", column,
                    first_line > 0 ? fmt::format(", the first on line {}", first_line) : ""));
  }
  add(report.carried_over, "row", "dropped with members that were left out");
  add(report.outside_frequency, "row", "dropped by --min-df or --max-df");
  if (report.file.form == Form::Labels) return text + describe_omitted_columns(input);
  return text + describe_values(input, model.tables[input.target], data.tables[input.target]);
}

std::string account_for_new_members(const Model& model, const Dataset& data,
                                    const std::vector<std::int32_t>& known) {
  std::string text;
  for (std::size_t plate = 0; plate < known.size(); ++plate) {
    const auto labels = std::span(data.labels[plate]).subspan(known[plate]);
    if (labels.empty()) continue;
    text += fmt::format("{}: {} that the fit never saw {}\n", model.plates[plate].name,
                        counted(std::ssize(labels), "label"), first_labels(labels));
  }
  return text;
}

std::string first_labels(std::span<const std::string> labels) {
  constexpr std::size_t labels_shown = 5;
  const auto shown = labels.first(std::min(labels.size(), labels_shown));
  return printable(
      fmt::format("({}{})", fmt::join(shown, ", "), labels.size() > shown.size() ? ", ..." : ""));
}

}  // namespace gtm
