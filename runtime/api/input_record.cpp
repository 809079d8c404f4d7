#include "runtime/api/input_record.hpp"

#include "runtime/api/saved_run.hpp"
#include "runtime/data/categories.hpp"
#include "runtime/data/file_format.hpp"

namespace gtm {

namespace {

/// Adds the options that were given for this file alone.
void describe_own_options(const LoadReport& report, Json& record) {
  const TableFile& file = report.file;
  const FileOptions& own = file.options;
  for (const auto& [name, value] :
       {std::pair("encoding", &own.encoding), std::pair("split", &own.split),
        std::pair("min_df", &own.min_df), std::pair("max_df", &own.max_df)}) {
    if (!value->empty()) record[name] = *value;
  }
  if (own.has_stop_words() || !own.split.empty()) record["stop_list"] = report.stop_words;
  if (!file.has_header) record["no_header"] = true;
  if (file.joins_rows) record["join_rows"] = true;
  if (file.skipped_row_count) record["skip_rows"] = *file.skipped_row_count;
}

/// Gives `file` the columns of the fit's file for its table, if that is of the same kind.
void inherit_columns(const Json& record, TableFile& file) {
  const FileFormat format = get_file_format(file.path);
  const FileFormat fitted_format = get_file_format(record.at("path"));
  if (is_count_format(format) || is_count_format(fitted_format)
          ? format != fitted_format
          : record.at("option") != option_for(file.form)) {
    return;
  }
  file.other_columns = record.at("columns");
  file.other_wide_rows = record.value("wide_rows", "");
  file.other_has_header = !record.value("no_header", false);
  file.joins_rows = file.joins_rows || record.value("join_rows", false);
}

/// Gives `file` the options that the fit had for its table, where `reading` does not give others.
/// `stop_words` are the fit's for a table without its own.
void inherit_options(const Json& record, const Reading& reading,
                     const std::vector<std::string>& stop_words, TableFile& file) {
  const FileOptions given = resolve_options(file.options, reading);
  FileOptions& own = file.options;
  if (given.encoding.empty()) own.encoding = record.value("encoding", "");
  if (!file.has_text()) return;
  if (given.split.empty()) own.split = record.value("split", "");
  if (!given.has_stop_words()) own.stop_list = record.value("stop_list", stop_words);
}

}  // namespace

Json describe_files(const Problem& problem) {
  Json files = Json::array();
  for (const LoadReport& report : problem.reports) {
    Json missing = Json::object();
    for (const LoadReport::Missing& each : report.missing) missing[each.column] = each.cells;
    const TableFile& file = report.file;
    files.push_back({{"table", file.table},
                     {"option", option_for(file.form)},
                     {"path", file.path},
                     {"columns", file.columns},
                     {"sha256", report.sha256},
                     {"rows", report.rows},
                     {"missing", missing},
                     {"filtered", report.filtered},
                     {"carried_over", report.carried_over},
                     {"outside_frequency", report.outside_frequency},
                     {"marks_dropped", report.marks_dropped},
                     {"stop_words_dropped", report.stop_words_dropped}});
    describe_own_options(report, files.back());
    if (file.form == TableFile::Form::Wide) {
      files.back().update({{"wide_rows", file.wide_rows},
                           {"wide_from", file.wide_from},
                           {"wide_to", file.wide_to}});
    }
  }
  return files;
}

Json describe_reading(const Inputs& inputs) {
  const Reading& reading = inputs.reading;
  return {{"encoding", reading.encoding},
          {"missing", reading.missing},
          {"not_missing", reading.not_missing},
          {"spellings", reading.spellings},
          {"where", reading.where},
          {"split", reading.split},
          {"stop_words", reading.stop_words},
          {"more_stop_words", reading.more_stop_words},
          {"recode", reading.recode},
          {"min_df", reading.min_df},
          {"max_df", reading.max_df}};
}

Loaded SavedRun::load_more(std::vector<TableFile> files, Reading reading) const {
  check_files(model, files, false);
  for (TableFile& file : files) {
    Json own_record = Json::object();
    for (const Json& record : manifest.at("inputs")) {
      if (record.at("table") != file.table) continue;
      inherit_columns(record, file);
      own_record = record;
    }
    inherit_options(own_record, reading, stop_words, file);
    if (file.form != TableFile::Form::Labels) continue;
    // A few new members cannot show that a column is a category, but the fitted members do.
    for (const auto& [plate, name, values] : database->data().attributes) {
      if (model.plates[plate].name == file.table && has_shared_categories(values)) {
        file.other_columns.push_back(name);
      }
    }
  }
  // --where, --min-df and --max-df chose what to fit, so they are not repeated.
  const Json& before = manifest.at("reading");
  for (const auto& [name, setting] :
       {std::pair("encoding", &reading.encoding), std::pair("spellings", &reading.spellings),
        std::pair("split", &reading.split)}) {
    if (setting->empty()) *setting = before.value(name, "");
  }
  for (const auto& [name, values] :
       {std::pair("missing", &reading.missing), std::pair("not_missing", &reading.not_missing)}) {
    for (const Json& value : before.value(name, Json::array())) values->push_back(value);
  }
  if (reading.recode.empty()) reading.recode = before.value("recode", reading.recode);
  return load(model, files, reading, database->data().labels);
}

}  // namespace gtm
