#include "runtime/api/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

template <class Number>
Number parse_count(const std::string& shown, const std::string& text, int least) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || std::cmp_less(value, least)) {
    fail_usage(fmt::format("{}{}: expected a whole number, {} or more", shown, text, least));
  }
  return value;
}

/// The number that a text starts with, or else -1, and the rest.
std::pair<double, std::string_view> leading_number(std::string_view text) {
  double number = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  return {number, trimmed(text.substr(end - text.data()))};
}

template <class Number>
Option count_option(const std::string& name, Number& value, int least, const std::string& help) {
  return {name,
          "N",
          help,
          [name, least, &value](const std::string& text) {
            value = parse_count<Number>(name + " ", text, least);
          },
          false,
          std::cmp_less(value, least) ? "" : std::to_string(value)};
}

template <class Text>
Option text_option(const std::string& name, const std::string& form, Text& value,
                   const std::string& help) {
  return {name, form, help, [&value](const std::string& text) { value = text; }};
}

Option flag_option(const std::string& name, bool& value, const std::string& help) {
  return {name, "", help, [&value](const std::string& /*text*/) { value = true; }};
}

Option repeated_option(const std::string& name, const std::string& form,
                       std::vector<std::string>& values, const std::string& help) {
  return {name, form, help, [&values](const std::string& text) { values.push_back(text); }, true};
}

Option names_option(const std::string& name, std::vector<std::string>& names,
                    const std::string& help) {
  const auto add = [&names](const std::string& text) {
    std::ranges::move(split_list(text), std::back_inserter(names));
  };
  return {name, "a,b", help, add, true};
}

Option choice_option(const std::string& name, const std::vector<std::string>& choices,
                     const std::string& help, const std::function<void(const std::string&)>& take) {
  return {name, fmt::to_string(fmt::join(choices, "|")), help, [=](const std::string& text) {
            if (std::ranges::count(choices, text) > 0) return take(text);
            fail_usage(fmt::format("{} {}: there is no such choice", name, text),
                       suggest(text, choices, "the choices are"));
          }};
}

/// An option of the form NAME=VALUE that may be repeated.
Option assignment_option(const std::string& name, const std::string& form, const std::string& help,
                         const std::function<void(const std::string&, const std::string&)>& take) {
  const auto split = [=](const std::string& text) {
    const std::size_t at = text.find('=');
    if (at == 0 || at == std::string::npos || at + 1 == text.size()) {
      fail_usage(fmt::format("{} {}: expected {}", name, text, form));
    }
    take(text.substr(0, at), text.substr(at + 1));
  };
  return {name, form, help, split, true};
}

Option sizes_option(const std::string& name, std::map<std::string, int>& sizes,
                    const std::string& help) {
  return assignment_option(name, "NAME=N", help, [name, &sizes](const auto& of, const auto& size) {
    sizes[of] = parse_count<int>(name + " " + of + "=", size, 1);
  });
}

Option threads_option(int& threads) {
  return count_option("--threads", threads, 1,
                      "Threads, by default one for each usable core; they change no result");
}

OptionList out_options(std::filesystem::path& out, bool& force, const std::string& help) {
  return {text_option("--out", "DIR", out, help),
          flag_option("--force", force, "Replaces what gtm wrote to --out before")};
}

OptionList about_input(OptionList options) {
  for (Option& option : options) option.is_input = true;
  return options;
}

/// An option of the form [TABLE=]VALUE. `set` is given the table's options, or null for all tables.
Option scoped_option(const std::string& name, const std::string& form, const std::string& help,
                     std::vector<TableFile>& files,
                     const std::function<void(FileOptions*, const std::string&)>& set) {
  const auto split = [=, &files](const std::string& text) {
    const auto name_end = std::ranges::find_if(text, [](unsigned char byte) {
      return byte < 0x80 && std::isalnum(byte) == 0 && byte != '_';
    });
    if (name_end == text.begin() || text.end() - name_end < 2 || *name_end != '=') {
      return set(nullptr, text);
    }
    TableFile& file =
        find_file(files, {text.begin(), name_end}, name + " " + text,
                  fmt::format("if that is all one value, write {} TABLE={}", name, text));
    set(&file.options, {name_end + 1, text.end()});
  };
  return {name, "[TABLE=]" + form, help, split, true};
}

/// Such an option with one value for each table.
Option scoped_text_option(const std::string& name, const std::string& form, const std::string& help,
                          std::vector<TableFile>& files, std::string& shared_value,
                          std::string FileOptions::* own_value) {
  return scoped_option(name, form, help, files,
                       [=, &shared_value](FileOptions* own, const std::string& text) {
                         std::string& value = own != nullptr ? own->*own_value : shared_value;
                         if (!value.empty()) fail_usage(name + " takes one value for each table");
                         value = text;
                       });
}

/// An option that names a table and sets one of its flags.
Option table_flag_option(const std::string& name, const std::string& help,
                         std::vector<TableFile>& files, bool TableFile::* flag, bool value) {
  const auto set = [=, &files](const std::string& tables) {
    for (const std::string& table : split_list(tables)) {
      find_file(files, table, fmt::format("{} {}", name, tables)).*flag = value;
    }
  };
  return {name, "TABLE", help, set, true};
}

constexpr const char* encoding_help = "Of the files that are not Unicode";

/// What the cells of any file mean.
OptionList cell_options(Reading& reading) {
  return {repeated_option("--missing", "[COLUMN=]a,b", reading.missing,
                          "What is missing, besides an empty cell"),
          repeated_option("--not-missing", "[COLUMN=]a,b", reading.not_missing,
                          "Takes NA or the like as a label"),
          text_option("--spellings", "merge|keep", reading.spellings,
                      "Whether Yes and yes are one label or two")};
}

OptionList file_options(std::vector<TableFile>& files, Reading& reading) {
  using Form = TableFile::Form;
  const auto naming = [&](Form form, const std::string& help) {
    return assignment_option(option_for(form), form == Form::Labels ? "PLATE=FILE" : "TABLE=FILE",
                             help, [&files, form](const auto& table, const auto& path) {
                               files.push_back({table, path, form, {}});
                             });
  };
  const auto detail = [&](const std::string& name, const std::string& form, const std::string& help,
                          void (*set)(TableFile&, const std::string&)) {
    return assignment_option(name, form, help, [=, &files](const auto& table, const auto& value) {
      set(find_file(files, table, fmt::format("{} {}={}", name, table, value)), value);
    });
  };
  const OptionList of_files = {
      naming(Form::Rows,
             "A row for each row of the table: CSV, TSV, .jsonl, .graphml, .gml or .net"),
      naming(Form::Counts,
             "Rows that each stand for as many as their column `count` says; or .mtx or .ldac"),
      naming(Form::Wide, "A matrix, such as voters by roll calls or documents by words"),
      naming(Form::Text,
             "A file whose column `text` is split into words, or a folder of text files"),
      naming(Form::Lines, "A file with a document on each line"),
      naming(Form::Labels, "Titles, parties and the like, to show beside ids and for --where"),
      detail(
          "--columns", "NAME=a,b,c",
          "The file's columns in the table's order, or for --labels the ids and then the labels; "
          "@row is the row's number, and a+b joins columns",
          [](TableFile& file, const std::string& list) { file.columns = split_list(list); }),
      table_flag_option("--no-header",
                        "The file has no header; --columns numbers its columns from 1", files,
                        &TableFile::has_header, false),
      detail("--skip-rows", "TABLE=N", "Rows below the header that are not data",
             [](TableFile& file, const std::string& count) {
               file.skipped_row_count =
                   parse_count<int>("--skip-rows " + file.table + "=", count, 0);
             }),
      table_flag_option("--join-rows", "Texts or rows of a matrix that have one id are one member",
                        files, &TableFile::joins_rows, true),
      detail("--wide-rows", "TABLE=COLUMN",
             "The table's column that a matrix has a row for each of",
             [](TableFile& file, const std::string& name) { file.wide_rows = name; }),
      detail("--wide-from", "TABLE=NAME", "A matrix's first column of cells",
             [](TableFile& file, const std::string& name) { file.wide_from = name; }),
      detail("--wide-to", "TABLE=NAME", "A matrix's last column of cells",
             [](TableFile& file, const std::string& name) { file.wide_to = name; }),
      repeated_option(
          "--where", "CONDITION", reading.where,
          "Keeps what meets it, in every table: 'party=D,R', 'party!=I', 'date>=2001-09'")};
  const auto add_stop_words = [&reading](FileOptions* own, const std::string& list) {
    if (own == nullptr && reading.stop_words.empty()) {
      reading.stop_words = list;
    } else {
      (own != nullptr ? own->stop_words : reading.more_stop_words).push_back(list);
    }
  };
  const OptionList of_texts = {
      repeated_option("--recode", "COLUMN=a,b:c", reading.recode,
                      "Replaces the values a and b by c"),
      scoped_text_option("--encoding", "NAME", encoding_help, files, reading.encoding,
                         &FileOptions::encoding),
      scoped_text_option("--split", "TEXT", "Splits texts into phrases at this, not into words",
                         files, reading.split, &FileOptions::split),
      scoped_option("--stop-words", "LIST",
                    "What texts lose: english (the default, but not with --split), none, or a "
                    "file; several lists add up",
                    files, add_stop_words)};
  return about_input(of_files + cell_options(reading) + of_texts);
}

Option memory_limit_option(std::optional<double>& max_memory) {
  const auto set_limit = [&max_memory](const std::string& text) {
    const std::map<std::string, double> units = {{"kb", 1e3},  {"k", 1e3},  {"mb", 1e6},
                                                 {"m", 1e6},   {"gb", 1e9}, {"g", 1e9},
                                                 {"tb", 1e12}, {"t", 1e12}};
    const auto [number, rest] = leading_number(text);
    const auto unit = units.find(folded(rest));
    if (!(number > 0) || unit == units.end()) {
      fail_usage("--max-memory: expected a size, such as 8GB");
    }
    max_memory = number * unit->second;
  };
  return {"--max-memory", "SIZE",
          "The most that the process may use, such as 8GB; by default, what the machine allows",
          set_limit};
}

OptionList safeguard_options(Safeguards& safeguards) {
  const auto set_period = [&safeguards](const std::string& text) {
    const auto [seconds, rest] = leading_number(text);
    if (!(seconds >= 0) || !rest.empty()) {
      fail_usage("--checkpoint-every: expected 0 seconds or more");
    }
    safeguards.checkpoint_seconds = seconds;
  };
  return {{"--checkpoint-every", "SECONDS",
           "The time between checkpoints: by default 30, or more if they are slow to write",
           set_period},
          memory_limit_option(safeguards.max_memory)};
}

}  // namespace

TableFile& find_file(std::vector<TableFile>& files, const std::string& table,
                     const std::string& shown_option, std::string_view help) {
  const auto count = std::ranges::count(files, table, &TableFile::table);
  if (count != 1) {
    fail_usage(fmt::format("{}: {} file is given for `{}`", shown_option,
                           count == 0 ? "no" : "more than one", table),
               help);
  }
  return *std::ranges::find(files, table, &TableFile::table);
}

OptionList operator+(OptionList first, const OptionList& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

OptionList options_of(Inputs& inputs) {
  const OptionList frequencies = {
      scoped_text_option("--min-df", "N",
                         "Drops the words that are in fewer documents, such as 5 or 1%",
                         inputs.files, inputs.reading.min_df, &FileOptions::min_df),
      scoped_text_option("--max-df", "N",
                         "Drops the words that are in more documents, such as 1000 or 50%",
                         inputs.files, inputs.reading.max_df, &FileOptions::max_df)};
  const Option set = assignment_option(
      "--set", "NAME=VALUE", "Overrides a param with a number or a list",
      [&inputs](const auto& name, const auto& value) { inputs.settings.push_back({name, value}); });
  return file_options(inputs.files, inputs.reading) + about_input(frequencies) + OptionList{set};
}

OptionList target_options(Schedule& schedule) {
  return {
      choice_option(
          "--schedule", {"serial", "parallel"},
          "serial (the default): a thread for each chain; parallel: spare threads share a chain",
          [&schedule](const std::string& name) { schedule.is_parallel = name == "parallel"; }),
      choice_option(
          "--vector-bits", {"128", "256", "512"},
          "Use no wider vectors, to repeat a run from another machine",
          [&schedule](const std::string& bits) { schedule.vector_bits = std::stoi(bits); })};
}

OptionList options_of(FitOptions& options) {
  Schedule& schedule = options.schedule;
  const OptionList own = {
      sizes_option("--start", options.start_sizes,
                   "The number of members that an open plate starts with"),
      count_option("--warmup", schedule.warmup, 0, "Sweeps that search for a good region"),
      count_option("--sweeps", schedule.sweeps, 0, "Sweeps of exact sampling"),
      count_option("--chains", schedule.chains, 1,
                   "Independent chains; the results come from the best"),
      threads_option(schedule.threads),
      count_option("--seed", schedule.seed, 0, "The same seed gives the same results"),
      count_option("--trace-every", schedule.trace_every, 1, "How often the log joint is recorded"),
      count_option("--keep-draws", schedule.keep_draws, 0,
                   "States that each chain saves, for intervals, marginals and co-membership")};
  return own + target_options(schedule) + safeguard_options(options.safeguards) +
         out_options(options.out, options.force,
                     "The run's folder; by default a new one under runs/");
}

OptionList options_of(ResumeOptions& options) {
  return OptionList{
             count_option("--sweeps", options.more_sweeps, 0,
                          "Sweeps of exact sampling to add to those that the run was to have"),
             threads_option(options.threads)} +
         safeguard_options(options.safeguards);
}

OptionList options_of(ExplainOptions& options) {
  return {text_option("--format", "NAME", options.format,
                      "text, markdown, latex or html; by default as --out ends, or text"),
          text_option("--var", "NAME", options.variable, "One latent variable alone"),
          flag_option("--brief", options.is_brief, "Results alone"),
          count_option("--at", options.instance, 1,
                       "Which instance of the variable the worked example takes"),
          count_option("--seed", options.seed, 0, "The same seed gives the same worked example")};
}

OptionList options_of(VerifyOptions& options) {
  return {repeated_option("--conditional", "'NAME: FORMULA'", options.conditionals,
                          "A weight for the candidate k, as in 'z: theta.n[n.doc, k] + alpha'"),
          count_option("--seed", options.seed, 0, "The same seed gives the same report")};
}

OptionList options_of(SimulateOptions& options) {
  return OptionList{sizes_option("--size", options.sizes,
                                 "The members of a plate (50 by default) or the rows of a table "
                                 "(by default, as suits the model's use of it)"),
                    count_option("--seed", options.seed, 0, "The same seed gives the same data")} +
         out_options(options.out, options.force,
                     "The folder to write; by default a new one under runs/");
}

OptionList options_of(ShowOptions& options) {
  return {count_option("--top", options.top, 1, "Labels for each parameter"),
          count_option("--members", options.members, 1, "Members for each cluster")};
}

OptionList options_of(CompareOptions& options) {
  return OptionList{names_option("--var", options.variables,
                                 "A latent variable, or several to compare as a tuple"),
                    names_option("--columns", options.columns, "What they are called in OTHER"),
                    text_option("--by", "COLUMN", options.by,
                                "A column that the tables of counts for AE are split by")} +
         cell_options(options.reading) +
         OptionList{text_option("--encoding", "NAME", options.reading.encoding, encoding_help)};
}

OptionList options_of(LinkOptions& options) {
  return {count_option("--links", options.count, 1, "How many missing links to list"),
          text_option("--table", "NAME", options.table, "The table of links, if there are several"),
          count_option("--max-pairs", options.max_pairs, 0,
                       "The most pairs to evaluate one by one, if the model needs that")};
}

OptionList list_new_data_options(std::vector<TableFile>& files, PredictOptions& options) {
  return file_options(files, options.reading) +
         OptionList{count_option("--states", options.states, 1,
                                 "Posterior states that a probability is averaged over"),
                    count_option("--seed", options.seed, 0, "The same seed gives the same results"),
                    memory_limit_option(options.max_memory)};
}

OptionList score_options(std::vector<TableFile>& files, PredictOptions& options) {
  return list_new_data_options(files, options) +
         OptionList{count_option("--particles", options.particles, 0,
                                 "Particles for each new document; 0 chooses by pilot runs")};
}

OptionList predict_options(std::vector<TableFile>& files, PredictOptions& options) {
  return list_new_data_options(files, options) +
         OptionList{count_option("--sweeps", options.sweeps, 1,
                                 "Sweeps over the variables of each new document, event or node")} +
         out_options(options.out, options.force,
                     "The folder to write; by default a new one inside the run");
}

void set_options(const OptionList& options, const GivenOptions& given) {
  for (const auto& [name, value] : given) {
    if (find_named(options, name) >= 0) continue;
    fail_usage(name + ": there is no such option",
               suggest(name, names_of(options), "the options are"));
  }
  for (const Option& option : options) {
    bool is_set = false;
    for (const auto& [name, value] : given) {
      if (name != option.name) continue;
      if (std::exchange(is_set, true) && !option.is_repeated) fail_usage(name + " takes one value");
      option.set(value);
    }
  }
}

}  // namespace gtm
