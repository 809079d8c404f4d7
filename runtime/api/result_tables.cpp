#include "runtime/api/result_tables.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/syntax/errors.hpp"
#include "runtime/api/rest_rows.hpp"
#include "runtime/data/csv.hpp"
#include "runtime/data/text_map.hpp"
#include "runtime/results/manifest.hpp"
#include "runtime/results/result_file.hpp"

namespace gtm {
namespace fs = std::filesystem;

namespace {

Json any_manifest(const fs::path& folder) {
  if (!has_format(folder, predictions_format) && !has_format(folder, simulation_format)) {
    return read_manifest(folder);
  }
  return parse_manifest_file(folder / manifest_name);
}

Json entries_of(const Json& manifest, const std::string& group) {
  const Json posterior = manifest.value("posterior", Json::object());
  const Json draws = posterior.value("draws", Json::object());
  if (group == "draws") return draws.value("latents", Json::array());
  if (group == "chains") {
    Json entries = {{{"name", "trace"}, {"file", "trace.csv"}}};
    if (!draws.empty()) entries.push_back({{"name", "draws"}, {"file", draws.at("file")}});
    return entries;
  }
  Json entries = (posterior.contains(group) ? posterior : manifest).value(group, Json::array());
  for (Json& entry : entries) {
    if (entry.contains("parameter")) entry["name"] = entry["parameter"];
  }
  return entries;
}

Json entry_named(const Json& manifest, const std::string& group, const std::string& name) {
  std::vector<std::string> names;
  for (const Json& entry : entries_of(manifest, group)) {
    if (names.emplace_back(entry.at("name")) == name) return entry;
  }
  fail_usage(fmt::format("there is no `{}` among the {}", name, group),
             suggest(name, names, "there are"));
}

/// What column `place` of a file holds, as an index column's "type" says it; or else "text".
std::string type_of_column(const std::string& group, const Json& entry,
                           const std::vector<std::string>& header, std::size_t place) {
  const std::string& name = header[place];
  if (entry.contains("index") && place < entry["index"].size()) {
    return entry["index"][place].value("type", "");
  }
  if (group == "chains") {
    if (entry["name"] == "trace" && place == 2) return "text";
    return place < 2 || name.starts_with("size_") ? "int" : "real";
  }
  if (group == "coherence") return place + 1 < header.size() ? "" : "real";
  const bool holds_values = entry.contains("type") && (name == "value" || name == "mode");
  if (group == "draws" || holds_values) return entry.at("type");
  return group == "intervals" && name == "part" ? "text" : "real";
}

class ColumnBuilder {
 public:
  ColumnBuilder(std::string_view name, const std::string& type, const Json& label_types)
      : column_{std::string(from_field(name))}, is_from_data_(label_types.contains(type)) {
    const bool is_plain = type == name_of(label_type_named(type));
    // Any other plate is of clusters, which are numbered.
    column_.type = label_type_named(is_plain ? type : label_types.value(type, "int"));
    column_.has_labels = type != "int" && type != "real";
  }

  void add(std::string_view field) {
    if (!column_.has_labels) {
      return column_.numbers.push_back(field.empty() ? not_a_number : to_number(field));
    }
    // Rows come in runs, such as the words of a document.
    if (field != latest_) {
      latest_ = field;
      latest_code_ = field.empty() ? -1 : codes_.find_or(field, [&] {
        column_.labels.emplace_back(from_field(field));
        return static_cast<std::int32_t>(column_.labels.size() - 1);
      });
    }
    column_.codes.push_back(latest_code_);
  }

  ResultColumn finish() && {
    const auto is_whole = [](double number) { return number == std::trunc(number); };
    if (column_.type == LabelType::Int && !std::ranges::all_of(column_.numbers, is_whole)) {
      column_.type = LabelType::Real;
    }
    if (!is_from_data_) drop_new();
    return std::move(column_);
  }

 private:
  /// Among numbered clusters, `new` becomes an empty cell.
  void drop_new() {
    std::vector<std::string>& labels = column_.labels;
    const auto is_named = [](const std::string& label) {
      return !is_of_type(label, LabelType::Int);
    };
    const auto place = std::ranges::find(labels, "new");
    if (place == labels.end() || std::ranges::count_if(labels, is_named) > 1) return;
    const auto dropped = place - labels.begin();
    for (std::int32_t& code : column_.codes)
      code = code == dropped ? -1 : code - (code > dropped ? 1 : 0);
    labels.erase(place);
  }

  ResultColumn column_;
  bool is_from_data_;
  TextMap<std::int32_t> codes_;
  std::string latest_;
  std::int32_t latest_code_ = -1;
};

/// A prediction may mix new members of one type with fitted members of another.
ResultTable with_checked_types(ResultTable table) {
  for (ResultColumn& column : table) {
    const auto fits = [&](const std::string& label) { return is_of_type(label, column.type); };
    if (!std::ranges::all_of(column.labels, fits)) column.type = LabelType::Text;
  }
  return table;
}

ResultTable finish_columns(std::vector<ColumnBuilder> builders) {
  ResultTable table;
  table.reserve(builders.size());
  for (ColumnBuilder& builder : builders) table.push_back(std::move(builder).finish());
  return table;
}

ResultTable read_entry(const fs::path& folder, const Json& manifest, const std::string& group,
                       const Json& entry) {
  const fs::path file = folder / entry.at("file").get<std::string>();
  std::vector<std::string> header;
  read_result(file, 1, header, [](Fields) { return false; });
  std::vector<ColumnBuilder> builders;
  builders.reserve(header.size());
  const Json label_types = manifest.value("label_types", Json::object());
  for (std::size_t i = 0; i < header.size(); ++i) {
    builders.emplace_back(header[i], type_of_column(group, entry, header, i), label_types);
  }
  read_result(file, builders.size(), header, [&](Fields row) {
    for (std::size_t i = 0; i < builders.size(); ++i) builders[i].add(row[i]);
    return true;
  });
  return finish_columns(std::move(builders));
}

}  // namespace

std::string manifest_text(const fs::path& folder) { return to_string(any_manifest(folder)); }

std::vector<std::pair<std::string, std::string>> result_files(const fs::path& folder,
                                                              const std::string& group) {
  try {
    const Json entries = entries_of(any_manifest(folder), group);
    std::vector<std::pair<std::string, std::string>> files;
    files.reserve(entries.size());
    for (const Json& entry : entries) files.emplace_back(entry.at("name"), entry.at("file"));
    return files;
  } catch (const Json::exception& error) {
    fail_damaged_manifest(folder, error);
  }
}

ResultTable read_result_table(const fs::path& folder, const std::string& group,
                              const std::string& name) {
  try {
    const Json manifest = any_manifest(folder);
    Json entry = entry_named(manifest, group, name);
    if (group == "draws") entry["type"] = entry_named(manifest, "latents", name).at("type");
    ResultTable table = read_entry(folder, manifest, group, entry);
    if (group == "estimates") fill_rest_rows(folder, entry, table);
    return with_checked_types(std::move(table));
  } catch (const Json::exception& error) {
    fail_damaged_manifest(folder, error);
  }
}

ResultTable table_of_links(const fs::path& run, const MissingLinks& links) {
  const Json label_types = read_manifest(run).value("label_types", Json::object());
  std::vector<ColumnBuilder> builders;
  read_records(links.csv, {}, [&](const Record& record) {
    for (std::size_t i = 0; i < record.fields.size(); ++i) {
      if (record.line > 1) {
        builders[i].add(record.fields[i]);
      } else {
        builders.emplace_back(record.fields[i], i < 2 ? links.plates[i] : "real", label_types);
      }
    }
    return true;
  });
  return with_checked_types(finish_columns(std::move(builders)));
}

}  // namespace gtm
