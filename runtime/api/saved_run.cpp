#include "runtime/api/saved_run.hpp"

#include "compiler/model/validate.hpp"
#include "runtime/api/run_record.hpp"
#include "runtime/results/check_saved.hpp"
#include "runtime/results/saved_state.hpp"

namespace gtm {

SavedRun::SavedRun(const std::filesystem::path& folder)
    : SavedRun(folder, read_manifest(folder), folder / data_name) {
  try {
    state = read_state(folder / state_name, manifest.at("state_sha256"), *database);
  } catch (const Json::exception& error) {
    fail_damaged_manifest(folder, error);
  }
}

SavedRun::SavedRun(const std::filesystem::path& folder, Json setup,
                   const std::filesystem::path& data_file)
    : manifest(std::move(setup)) {
  try {
    model = recorded_model(manifest);
    SavedData saved = read_data(data_file, manifest.at("data_sha256"));
    if (setup_digest(manifest) != saved.notes.setup_sha256) {
      fail_in_file((folder / manifest_name).string(), 0,
                   "the model or its settings have been changed since the fit",
                   "undo the change, or fit again");
    }
    stop_words = std::move(saved.notes.stop_words);
    check_data(saved.data, model, data_file.string());
    database = std::make_unique<Database>(model, std::move(saved.data));
    validate(*database);
  } catch (const Json::exception& error) {
    fail_damaged_manifest(folder, error);
  }
}

}  // namespace gtm
