#include <unistd.h>

#include <charconv>

#include "runtime/results/file_system.hpp"
#include "runtime/results/output_file.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/options.hpp"

namespace gtm {
namespace {

struct Explaining {
  Inputs inputs;
  ExplainOptions explaining{.format = ""};
  bool wants_diagram = false;
  std::filesystem::path out;
  bool force = false;
};

std::string format_for(const std::filesystem::path& out) {
  const std::map<std::string, std::string> formats = {
      {".md", "markdown"}, {".tex", "latex"}, {".html", "html"}, {".htm", "html"}};
  const std::string extension = CLI::detail::to_lower(out.extension().string());
  if (extension == ".pdf") {
    fail_usage("--out: gtm does not write PDF", "write a .tex file, and run pdflatex on it");
  }
  return formats.contains(extension) ? formats.at(extension) : "text";
}

/// The descriptor that `path` stands for, as /dev/stdout and /dev/fd/3 do. Opening that path anew
/// would truncate a file that the shell appends to, and fails for a socket.
std::optional<int> find_open_descriptor(const std::filesystem::path& path) {
  const std::string name = path.filename().string();
  int numbered = -1;
  std::from_chars(name.data(), name.data() + name.size(), numbered);
  for (const int descriptor : {numbered, STDOUT_FILENO, STDERR_FILENO}) {
    if (is_same_file(descriptor, path)) return descriptor;
  }
  return std::nullopt;
}

void run(Explaining options) {
  const std::optional<int> descriptor = find_open_descriptor(options.out);
  if (!descriptor && std::filesystem::is_regular_file(options.out) && !options.force) {
    fail_in_file(options.out.string(), 0, "this file exists", "--force replaces it");
  }
  if (options.explaining.format.empty()) options.explaining.format = format_for(options.out);
  const std::string text = options.wants_diagram || options.out.extension() == ".svg"
                               ? diagram(options.inputs)
                               : explain(options.inputs, options.explaining);
  if (options.out.empty()) return fmt::print("{}", text);
  OutputFile file = descriptor ? OutputFile(options.out, *descriptor) : OutputFile(options.out);
  file.write(text);
  file.close();
}

}  // namespace

void add_explain_command(CLI::App& app) {
  const auto options = std::make_shared<Explaining>();
  CLI::App& command =
      *app.add_subcommand("explain",
                          "Derive a model's sampler step by step; with data, work an example")
           ->callback([options] { run(*options); });
  add_inputs(command, options->inputs);
  add_options(command, options_of(options->explaining));
  command.add_flag("--diagram", options->wants_diagram, "The plate diagram alone, as SVG")
      ->excludes("--format");
  command.add_option("--out", options->out, "The file to write; by default standard output")
      ->type_name("FILE");
  command.add_flag("--force", options->force, "Replace that file if it exists");
}

}  // namespace gtm
