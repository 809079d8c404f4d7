#include "runtime/api/problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/model/validate.hpp"
#include "compiler/syntax/parse.hpp"
#include "runtime/data/account.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace fs = std::filesystem;

namespace {

Source read_text(const std::string& path) {
  Source source = read_source(path);
  source.text = decode(std::move(source.text), path);
  return source;
}

Source find_model(const std::string& name) {
  const bool is_bare = name.find_first_of("./") == std::string::npos;
  if (!is_bare || fs::is_regular_file(name)) return read_text(name);
  const auto shipped = model_files().find(name + ".gtm");
  if (shipped != model_files().end()) return {shipped->first, std::string(shipped->second)};
  fail_in_file(name, 0, "this is neither a file nor a shipped model",
               fs::is_regular_file(name + ".gtm")
                   ? fmt::format("did you mean `{}.gtm`?", name)
                   : suggest(name, shipped_models(), "the shipped models are"));
}

std::string explain_emptiness(const LoadReport& report) {
  if (report.carried_over > 0) {
    return "its rows name members that were left out; check --where, and that the files spell "
           "their ids alike";
  }
  if (report.filtered > 0) return "no row meets every --where";
  if (!report.missing.empty()) {
    return fmt::format("`{}` is missing in {}", report.missing[0].column,
                       counted(report.missing[0].cells, "row"));
  }
  return report.stop_words_dropped > 0 ? "every word is a stop word; --stop-words none keeps them"
                                       : "";
}

/// Ids that are spelt differently in two files show up as members that only one table has.
std::string describe_overlap(const Database& database, int plate) {
  const Model& model = database.model();
  const std::size_t members = database.data().labels[plate].size();
  std::string text;
  for (std::size_t table = 0; table < model.tables.size(); ++table) {
    std::vector<bool> is_there(members);
    bool has_column = false;
    for (std::size_t column = 0; column < model.tables[table].columns.size(); ++column) {
      if (model.tables[table].columns[column].type != Type{Kind::Member, plate} || members == 0) {
        continue;
      }
      has_column = true;
      for (const std::int32_t member : database.data().tables[table].columns[column].codes) {
        is_there[member] = true;
      }
    }
    const auto absent = std::ranges::count(is_there, false);
    if (has_column && absent > 0) {
      text += fmt::format("; {} with no row in {}", absent, model.tables[table].name);
    }
  }
  return text;
}

}  // namespace

Model read_model(const Inputs& inputs, OriginSource origin_source) {
  const ast::File file =
      parse(inputs.model_text ? Source{inputs.model, decode(*inputs.model_text, inputs.model)}
                              : find_model(inputs.model));
  const fs::path folder = fs::path(inputs.model).parent_path();
  return analyse(file, inputs.settings,
                 [&](const std::string& name) { return read_text((folder / name).string()); },
                 {origin_source});
}

Problem::Problem(const Inputs& inputs, OriginSource origin_source)
    : model(read_model(inputs, origin_source)) {
  check_files(model, inputs.files, true);
  Loaded loaded = load(model, inputs.files, inputs.reading);
  stop_words = std::move(loaded.stop_words);
  reports = std::move(loaded.reports);
  label_types = std::move(loaded.label_types);
  account_ = std::move(loaded.account);
  const auto is_empty = [](const Rows& rows) { return rows.count == 0; };
  for (std::size_t i = 0; i < model.tables.size(); ++i) {
    const LoadReport& report = reports[i];
    const std::int64_t dropped = report.filtered + report.carried_over;
    const bool was_emptied = dropped > 0 && report.rows + report.empty_rows == 0;
    if (!was_emptied && !std::ranges::all_of(loaded.data.tables, is_empty)) continue;
    fail_in_file(report.file.path, report.header_line,
                 fmt::format("the table `{}` has no rows{}", report.file.table,
                             was_emptied ? " left" : ", so there is nothing to fit"),
                 explain_emptiness(report));
  }
  database = std::make_unique<Database>(model, std::move(loaded.data));
  validate(*database);
}

std::string Problem::summary() const {
  std::string text = account_;
  for (std::size_t i = 0; i < model.plates.size(); ++i) {
    const Plate& plate = model.plates[i];
    const std::vector<std::string>& labels = database->data().labels[i];
    if (plate.is_open()) continue;
    text +=
        fmt::format("{}: {}", plate.name,
                    counted(plate.is_fixed() ? plate.fixed_size : std::ssize(labels), "member"));
    text += labels.empty() ? "\n"
                           : " " + first_labels(labels) +
                                 describe_overlap(*database, static_cast<int>(i)) + "\n";
  }
  return text;
}

}  // namespace gtm
