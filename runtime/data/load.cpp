#include "runtime/data/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/explain/stages.hpp"
#include "compiler/model/table_uses.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/data/account.hpp"
#include "runtime/data/file_format.hpp"
#include "runtime/data/position_ids.hpp"
#include "runtime/data/roles.hpp"
#include "runtime/data/where.hpp"
#include "runtime/data/words.hpp"

namespace gtm {
namespace {

using Form = TableFile::Form;

void check_labelled_plate(const Model& model, const TableFile& file) {
  std::vector<std::string> names;
  for (const Plate& plate : model.plates) {
    if (plate.members == Plate::Members::FromData) names.push_back(plate.name);
  }
  if (std::ranges::count(names, file.table) > 0) return;
  fail_usage(fmt::format("--labels {}={}: {} has no plate `{}` whose members come from the data",
                         file.table, file.path, model.source->name, file.table),
             suggest(file.table, names, "such plates are"));
}

/// The cells of a count format are counts for a table of two columns, whichever option gave it.
TableFile resolve_form(const Model& model, int table, TableFile file) {
  if (file.memory || !is_count_format(get_file_format(file.path))) return file;
  const std::size_t name_count = (file.columns.empty() ? file.other_columns : file.columns).size();
  if (file.form == Form::Wide) file.form = Form::Rows;
  if (file.form == Form::Rows && model.tables[table].columns.size() == 2 &&
      (name_count == 3 || (name_count == 0 && !is_read_as_set(model, table)))) {
    file.form = Form::Counts;
  }
  return file;
}

/// The files of the tables, in the model's order, and then those of labels.
std::vector<Input> open_inputs(const Model& model, const std::vector<TableFile>& files,
                               const Reading& reading, Recoding& recoding) {
  std::vector<Input> inputs;
  inputs.reserve(files.size());
  const auto open = [&](const TableFile& file, int target, SheetUse use,
                        const std::function<void(Input&)>& match) {
    FileOptions options = resolve_options(file.options, reading);
    // If this threw inside the braces below, GCC 12 would destroy the report twice.
    std::unique_ptr<Sheet> sheet = open_sheet(file, options, use);
    Input& input = inputs.emplace_back(Input{{file}, target, std::move(sheet)});
    input.options = std::move(options);
    input.sheet->attempt([&] { match(input); });
    input.report.file.has_header = !input.header.is_numbered;
    input.report.header_line = input.header.is_numbered ? 1 : input.header.line;
  };
  for (int id = 0; id < std::ssize(model.tables); ++id) {
    const Table& table = model.tables[id];
    const auto file = std::ranges::find(files, table.name, &TableFile::table);
    if (file == files.end()) continue;
    const SheetUse use{std::max(table.columns.size(), file->columns.size()),
                       has_one_node_plate(model, table), is_undirected(model, id)};
    open(resolve_form(model, id, *file), id, use, [&](Input& input) {
      input.file().form == Form::Wide ? match_matrix(model, input) : match_columns(model, input);
      bind_recoders(model, recoding, input);
      check_extra_header_rows(model, reading, input);
      input.position_column = find_position_column(model, input);
    });
  }
  const std::span<const Input> tables(inputs);
  for (const TableFile& file : files) {
    if (file.form != Form::Labels) continue;
    // A list of names may have spaces in them.
    open(file, find_named(model.plates, file.table), {1}, [&](Input& input) {
      match_labels(model, tables, input);
      bind_recoders(model, recoding, input);
    });
  }
  return inputs;
}

void check_text_options(const FileOptions& options, const std::string& reason) {
  if (!options.split.empty()) fail_usage("--split splits texts, and " + reason);
  if ((options.stop_list && !options.stop_list->empty()) ||
      std::ranges::count(options.stop_words, "none") < std::ssize(options.stop_words)) {
    fail_usage("--stop-words drops words from texts, and " + reason,
               "to drop some words from rows, use --where 'COLUMN!=a,b'");
  }
}

/// A setting that could do nothing is a mistake.
void check_reading(const Model& model, const Reading& reading, const Recoding& recoding,
                   const std::vector<Input>& inputs) {
  std::vector<std::string> columns;
  bool has_text = false;
  for (const Input& input : inputs) {
    has_text = has_text || input.file().has_text();
    std::ranges::move(input.column_names(), std::back_inserter(columns));
    if (input.file().form == Form::Labels) continue;
    std::ranges::move(names_of(model.tables[input.target].columns), std::back_inserter(columns));
  }
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
  check_missing_columns(reading, columns);
  recoding.check_bound(columns);
  if (has_text) return;
  check_text_options(resolve_options({}, reading), "no table is given with --text or --lines");
}

void check_own_options(const TableFile& file) {
  if (!file.has_text()) {
    check_text_options(file.options,
                       fmt::format("`{}` is not given with --text or --lines", file.table));
  }
  if (file.form == Form::Labels && !(file.options.min_df + file.options.max_df).empty()) {
    fail_usage(fmt::format("--min-df and --max-df drop words, and `{}` is no table", file.table));
  }
  if (file.joins_rows && file.form != Form::Text && file.form != Form::Wide) {
    fail_usage(
        fmt::format("--join-rows {0}: `{0}` is not given with --text or --wide", file.table));
  }
}

void set_reference_columns(const Model& model, const std::vector<std::vector<std::string>>& known,
                           std::vector<Input>& inputs) {
  std::vector<bool> has_words(model.plates.size());
  for (int id = 0; id < std::ssize(model.tables); ++id) {
    const auto is_given = [&](const Input& input) {
      return input.file().form != Form::Labels && input.target == id;
    };
    if (observes_words(model, id) && (!known.empty() || std::ranges::any_of(inputs, is_given))) {
      has_words[model.tables[id].columns.back().type.of] = true;
    }
  }
  for (Input& input : inputs) {
    if (input.file().form == Form::Labels) continue;
    input.reference_columns = find_reference_columns(model, input.target, has_words);
  }
}

/// The plates in which new data name members by position.
std::set<int> find_position_plates(const Model& model, const std::vector<Input>& inputs) {
  std::set<int> plates;
  for (const Input& input : inputs) {
    if (input.position_column < 0) continue;
    plates.insert(model.tables[input.target].columns[input.position_column].type.of);
  }
  return plates;
}

/// Reads every input into `draft`, whose `known` members come first, and gives the files of labels.
std::vector<LabelTable> read_inputs(std::vector<Input>& inputs, const Reading& reading,
                                    const std::vector<std::vector<std::string>>& known,
                                    Draft& draft) {
  std::vector<MemberNumbers> members;
  members.reserve(draft.known.size());
  for (std::size_t plate = 0; plate < draft.known.size(); ++plate) {
    members.emplace_back(draft.known[plate] > 0 ? known[plate] : std::vector<std::string>{},
                         merges_spellings(reading));
  }
  for (const Table& table : draft.model.tables) {
    draft.tables.emplace_back().rows.columns.resize(table.columns.size());
  }
  std::vector<LabelTable> labels;
  for (Input& input : inputs) {
    if (input.file().has_text()) input.report.stop_words = read_stop_words(input.options);
    input.sheet->attempt([&] {
      if (input.file().form == Form::Labels) return void(labels.emplace_back(input, reading));
      draft.tables[input.target] = read_table(draft.model, input, reading, members);
    });
    input.report.sha256 = input.sheet->finish();
    input.report.files_ignored = input.sheet->files_ignored();
    input.report.assumption = input.sheet->describe_assumption();
    input.sheet.reset();
  }
  for (MemberNumbers& plate : members) draft.labels.push_back(std::move(plate).labels());
  return labels;
}

/// It comes before --where drops the members that have no row in a file of labels.
void check_labels(const std::vector<LabelTable>& labels, const Draft& draft) {
  const bool has_all_members = std::ranges::none_of(draft.tables, [](const DraftTable& table) {
    return table.input != nullptr && table.input->report.filtered > 0;
  });
  for (const LabelTable& table : labels) {
    const std::vector<std::string>& of_plate = draft.labels[table.input().target];
    if (has_all_members) table.check_overlap(of_plate);
    if (table.input().chooses_subjects) table.input().report.unlisted = table.unlisted(of_plate);
  }
}

void add_labels(const LabelTable& table, Dataset& data) {
  Input& input = table.input();
  const std::vector<std::string>& members = data.labels[input.target];
  input.report.rows = std::ranges::count(table.describes(members), true);
  input.report.unmatched = table.ids_kept() - input.report.rows;
  if (!input.chooses_subjects) input.report.unlisted = table.unlisted(members);
  std::ranges::move(select_attributes(input, table.attributes(members)),
                    std::back_inserter(data.attributes));
}

}  // namespace

void check_files(const Model& model, const std::vector<TableFile>& files, bool all) {
  for (const TableFile& file : files) {
    if (file.form != Form::Wide && !(file.wide_rows + file.wide_from + file.wide_to).empty()) {
      fail_usage(
          fmt::format("--wide-rows, --wide-from and --wide-to need --wide {}=FILE", file.table));
    }
    check_own_options(file);
    if (file.form == Form::Labels) {
      check_labelled_plate(model, file);
      continue;
    }
    if (find_named(model.tables, file.table) < 0) {
      fail_usage(fmt::format("{} {}={}: {} has no table `{}`", option_for(file.form), file.table,
                             file.path, model.source->name, file.table),
                 suggest(file.table, names_of(model.tables), "its tables are"));
    }
    if (std::ranges::count(files, file.table, &TableFile::table) > 1) {
      fail_usage(fmt::format("the table `{}` is given more than one file", file.table),
                 "join the files into one");
    }
  }
  for (const Table& table : model.tables) {
    if (!all || std::ranges::count(files, table.name, &TableFile::table) > 0) continue;
    throw UsageError(
        fmt::format("{}: error: no file is given for the table {}\n  help: add --data {}=FILE (or "
                    "--text, or --counts)",
                    table.span.place(), describe_table(model, table), table.name));
  }
}

Loaded load(const Model& model, const std::vector<TableFile>& files, const Reading& reading,
            const std::vector<std::vector<std::string>>& known) {
  Recoding recoding(reading);
  std::vector<Input> inputs = open_inputs(model, files, reading, recoding);
  // A run's settings may be about tables that are not given this time.
  if (known.empty()) check_reading(model, reading, recoding, inputs);
  set_reference_columns(model, known, inputs);
  Where where(model, reading, inputs);

  // Such a plate is read apart from the fit's members, so that the new files agree on positions.
  const std::set<int> position_plates =
      known.empty() ? std::set<int>{} : find_position_plates(model, inputs);
  Draft draft{model};
  for (int plate = 0; plate < std::ssize(model.plates); ++plate) {
    const bool is_apart = known.empty() || position_plates.contains(plate);
    draft.known.push_back(is_apart ? 0 : static_cast<std::int32_t>(known[plate].size()));
  }
  const std::vector<LabelTable> labels = read_inputs(inputs, reading, known, draft);
  check_labels(labels, draft);
  where.carry_over(draft, labels);
  check_totals(draft);
  std::string notes = known.empty() ? recoding.describe_unmatched() : "";
  limit_document_frequency(draft, notes);
  resolve_word_references(draft, notes);
  if (reading.spellings.empty()) check_spellings(draft, notes);
  std::map<int, Marks> positions;
  for (const int plate : position_plates) positions[plate] = mark_positions(draft, plate);

  Loaded loaded;
  Dataset& data = loaded.data;
  data.labels = std::move(draft.labels);
  for (DraftTable& table : draft.tables) {
    if (table.input != nullptr) table.input->report.rows = table.rows.count;
    data.tables.push_back(std::move(table.rows));
  }
  for (const LabelTable& table : labels) add_labels(table, data);
  loaded.label_types = find_label_types(model, inputs, data);
  for (const auto& [plate, is_position] : positions) {
    draft.known[plate] = static_cast<std::int32_t>(known[plate].size());
    if (append_to_fitted_members(model, plate, is_position, known[plate], merges_spellings(reading),
                                 data, notes)) {
      loaded.label_types[model.plates[plate].name] = name_of(LabelType::Text);
    }
  }
  for (const Input& input : inputs) {
    const FileOptions& own = input.file().options;
    if (input.file().has_text() && !own.has_stop_words() && own.split.empty()) {
      loaded.stop_words = input.report.stop_words;
    }
  }
  for (const Input& input : inputs) {
    loaded.account += account_for(input, model, data);
    // The caller's arrays need not outlive this call.
    loaded.reports.emplace_back(input.report).file.memory.reset();
  }
  if (!known.empty()) loaded.account += account_for_new_members(model, data, draft.known);
  loaded.account += notes;
  return loaded;
}

}  // namespace gtm
