#include "runtime/api/copy_run.hpp"

#include "runtime/data/files.hpp"
#include "runtime/results/manifest.hpp"
#include "runtime/results/result_file.hpp"
#include "runtime/results/run_folder.hpp"

namespace gtm {

std::string copy_run(const std::filesystem::path& run, const std::filesystem::path& out,
                     bool force) {
  const Json manifest = read_manifest(run);
  if (std::filesystem::exists(out) && std::filesystem::equivalent(run, out)) return "";
  RunFolder folder(out, force, run_format);
  for (const std::string& name : list_result_files(manifest)) {
    // A run may do without this one.
    if (name == checkpoint_name && !std::filesystem::exists(run / name)) continue;
    verify_result_file(run, manifest, name);
    InputFile from((run / name).string());
    OutputFile to = folder.create(name);
    for (std::string_view block; !(block = from.next_block()).empty();) to.write_unbuffered(block);
    to.close();
  }
  folder.discard_checkpoint();
  folder.publish(manifest);
  return folder.get_rename_log();
}

}  // namespace gtm
