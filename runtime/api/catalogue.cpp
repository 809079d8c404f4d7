#include "runtime/api/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/explain/stages.hpp"
#include "compiler/syntax/parse.hpp"
#include "runtime/api/problem.hpp"

namespace gtm {
namespace {

std::string on_one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

CatalogueEntry catalogue_entry(const std::string& name) {
  // Not through `read_model`, which prefers a file of that name in the working folder.
  const Model model = analyse(parse({name + ".gtm", shipped_model_text(name)}), {}, {});
  CatalogueEntry entry{name, on_one_line(model.doc), {}, {}};
  entry.summary = entry.doc.substr(0, entry.doc.find_first_of(":."));
  entry.tables.reserve(model.tables.size());
  for (const Table& table : model.tables) {
    entry.tables.push_back({table.name, names_of(table.columns), describe_table(model, table),
                            on_one_line(table.doc)});
  }
  return entry;
}

}  // namespace

std::vector<std::string> shipped_models() {
  std::vector<std::string> names;
  names.reserve(model_files().size());
  for (const auto& [file, text] : model_files()) {
    names.push_back(std::filesystem::path(file).stem().string());
  }
  std::ranges::sort(names);
  return names;
}

std::vector<CatalogueEntry> catalogue() {
  std::vector<CatalogueEntry> entries;
  std::ranges::transform(shipped_models(), std::back_inserter(entries), catalogue_entry);
  return entries;
}

std::string shipped_model_text(const std::string& name) {
  const auto found = model_files().find(name + ".gtm");
  if (found == model_files().end()) {
    fail_usage(fmt::format("`{}` is not a shipped model", name),
               suggest(name, shipped_models(), "the shipped models are"));
  }
  return std::string(found->second);
}

}  // namespace gtm
