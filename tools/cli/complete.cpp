#include "tools/cli/complete.hpp"

#include "runtime/api/outline.hpp"

namespace gtm {
namespace {

struct Offer {
  std::vector<std::string> words;
  bool has_files = false;
};

bool takes_value(const CLI::Option* option) {
  return option != nullptr && option->get_type_size_max() > 0 && option->get_expected_max() > 0;
}

/// The words that are neither options nor their values.
std::vector<std::string> positionals(const CLI::App& command, std::span<const std::string> words) {
  std::vector<std::string> found;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with('-')) {
      found.push_back(words[i]);
    } else if (takes_value(command.get_option_no_throw(words[i]))) {
      ++i;
    }
  }
  return found;
}

std::vector<std::string> tables_of(const std::string& model_or_run) {
  std::vector<std::string> names;
  try {
    const bool is_run = std::filesystem::exists(std::filesystem::path(model_or_run) / "run.json");
    const Outline model = is_run ? outline_of_run(model_or_run) : outline({model_or_run});
    for (const auto& [table, columns] : model.tables) names.push_back(table + "=");
  } catch (const std::runtime_error&) {
    return {};  // The command will say what is wrong.
  }
  return names;
}

Offer values_of(const CLI::Option& option, const std::vector<std::string>& before,
                const std::string& typed) {
  const std::string form = option.get_type_name();
  if (form.find('|') != std::string::npos) return {CLI::detail::split(form, '|')};
  if (form.starts_with("TABLE=") && typed.find('=') == std::string::npos && !before.empty()) {
    return {tables_of(before[0])};
  }
  return {{}, form != "N"};
}

Offer offer_for(const CLI::App& app, std::span<const std::string> words) {
  Offer offer;
  const CLI::App* command = nullptr;
  for (const CLI::App* each : app.get_subcommands({})) {
    offer.words.push_back(each->get_name());
    if (each->get_name() == words.front()) command = each;
  }
  if (words.size() == 1) return offer;
  if (command == nullptr) return {};

  const std::vector<std::string> before = positionals(*command, words.subspan(1, words.size() - 2));
  const std::string& previous = words[words.size() - 2];
  const CLI::Option* open =
      previous.starts_with('-') ? command->get_option_no_throw(previous) : nullptr;
  if (takes_value(open)) return values_of(*open, before, words.back());
  if (words.back().starts_with('-')) {
    offer.words.clear();
    for (const CLI::Option* option : command->get_options()) {
      for (const std::string& name : option->get_lnames()) offer.words.push_back("--" + name);
    }
    return offer;
  }
  const bool wants_model = before.empty() && command->get_option_no_throw("RUN") == nullptr;
  return {wants_model ? shipped_models() : std::vector<std::string>{}, true};
}

}  // namespace

std::string complete(const CLI::App& app, std::span<const std::string> words) {
  if (words.empty()) return "";
  const Offer offer = offer_for(app, words);
  std::string lines;
  for (const std::string& word : offer.words) {
    if (word.starts_with(words.back())) lines += word + "\n";
  }
  return offer.has_files ? lines + ":files\n" : lines;
}

}  // namespace gtm
