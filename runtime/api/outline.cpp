#include "runtime/api/outline.hpp"

#include "runtime/api/run_record.hpp"

namespace gtm {
namespace {

Outline outline_of(const Model& model) {
  Outline outline{model.source->name, model.doc, model.source->text, {}};
  for (const Table& table : model.tables) outline.tables[table.name] = names_of(table.columns);
  return outline;
}

}  // namespace

Outline outline(const Inputs& inputs) { return outline_of(read_model(inputs)); }

Outline outline_of_run(const std::filesystem::path& run) {
  try {
    return outline_of(recorded_model(read_manifest(run)));
  } catch (const Json::exception& error) {
    fail_damaged_manifest(run, error);
  }
}

}  // namespace gtm
