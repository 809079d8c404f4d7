// The options of each operation: their names, help and checks. Every front sets options through
// these, from text as a command line spells it, so that all accept and refuse the same.
#pragma once

#include <functional>

#include "runtime/api/gtm.hpp"
#include "runtime/api/verify.hpp"

namespace gtm {

struct Option {
  /// Such as "--seed".
  std::string name;
  /// What its value looks like; empty for a flag, which has none.
  std::string form;
  std::string help;
  /// Writes to the struct that the option was made for. Throws UsageError.
  std::function<void(const std::string& value)> set;
  bool is_repeated = false;
  /// The default, where the help should show it.
  std::string usual;
  /// Whether it is about reading files.
  bool is_input = false;
};

/// They must be set in this order, since some speak of the files that others name.
using OptionList = std::vector<Option>;

OptionList options_of(Inputs& inputs);
OptionList options_of(FitOptions& options);
OptionList options_of(ResumeOptions& options);
OptionList options_of(ExplainOptions& options);
OptionList options_of(VerifyOptions& options);
OptionList options_of(SimulateOptions& options);
OptionList options_of(ShowOptions& options);
OptionList options_of(CompareOptions& options);
OptionList options_of(LinkOptions& options);
/// Those that decide what is compiled.
OptionList target_options(Schedule& schedule);
/// The one file that is given for `table`, or else a UsageError that starts with `shown_option`.
TableFile& find_file(std::vector<TableFile>& files, const std::string& table,
                     const std::string& shown_option, std::string_view help = {});

/// The options that `score`, `predict` and `missing_links` share.
OptionList list_new_data_options(std::vector<TableFile>& files, PredictOptions& options);
OptionList score_options(std::vector<TableFile>& files, PredictOptions& options);
OptionList predict_options(std::vector<TableFile>& files, PredictOptions& options);

OptionList operator+(OptionList first, const OptionList& second);

/// Pairs of a name and a value, in any order.
using GivenOptions = std::vector<std::pair<std::string, std::string>>;
void set_options(const OptionList& options, const GivenOptions& given);

}  // namespace gtm
