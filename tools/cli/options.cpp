#include "tools/cli/options.hpp"

namespace gtm {

void add_options(CLI::App& command, const OptionList& options) {
  // CLI11 sets options in the order in which they were added.
  for (const Option& option : options) {
    if (option.form.empty()) {
      command.add_flag_callback(option.name, [set = option.set] { set(""); }, option.help);
      continue;
    }
    const auto set_each = [set = option.set](const CLI::results_t& values) {
      for (const std::string& value : values) set(value);
      return true;
    };
    CLI::Option* added = command.add_option(option.name, set_each, option.help);
    added->type_name(option.form)->default_str(option.usual);
    if (option.is_repeated) added->take_all();
    if (option.is_input) added->group("Input");
  }
}

void add_inputs(CLI::App& command, Inputs& inputs) {
  command.add_option("MODEL", inputs.model, "A .gtm file, or a name from `gtm models`")->required();
  add_options(command, options_of(inputs));
}

}  // namespace gtm
