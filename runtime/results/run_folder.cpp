#include "runtime/results/run_folder.hpp"

#include <unistd.h>

#include <set>
#include <utility>

#include "compiler/syntax/errors.hpp"
#include "runtime/results/manifest.hpp"
#include "runtime/results/replacement.hpp"

namespace gtm {
namespace fs = std::filesystem;

namespace {

/// Within the folder of work: the results, and drafts. No later process has a use for them.
constexpr const char* staging_name = "staging";
constexpr const char* lock_name = "lock";

[[noreturn]] void fail_locked(const fs::path& directory) {
  fail_in_file(directory.string(), 0, "another gtm is writing here",
               "wait for it to finish, or stop it");
}

/// Whether a folder has work that a later process must know of.
bool has_work(const fs::path& folder) {
  std::error_code ignored;
  return is_unfinished(folder) || fs::exists(folder / work_name / journal_name, ignored);
}

bool is_vacant(const fs::path& folder) {
  if (!fs::is_directory(folder)) return !fs::exists(folder);
  return !has_work(folder) && std::ranges::all_of(fs::directory_iterator(folder), [](auto& entry) {
    return entry.path().filename() == work_name;
  });
}

}  // namespace

RunFolder::RunFolder(const fs::path& destination, bool force, std::string format)
    : destination_(destination.lexically_normal()), force_(force), format_(std::move(format)) {
  if (!destination_.has_filename()) destination_ = destination_.parent_path();
  if (is_file_locked(work() / lock_name)) fail_locked(destination_);
  check_destination();
  // Find out now, not after the data are read, whether anything can be written here.
  fs::path existing = fs::absolute(destination_);
  while (!fs::exists(existing)) existing = existing.parent_path();
  if (!fs::is_directory(existing)) {
    fail_to_write(destination_, std::make_error_code(std::errc::not_a_directory));
  }
  if (access(existing.c_str(), W_OK) != 0) fail_to_write(destination_);
}

RunFolder::~RunFolder() {
  release();
  // Only those that are empty go.
  for (const fs::path& folder : made_) rmdir(folder.c_str());
}

fs::path RunFolder::work() const { return destination_ / work_name; }

void RunFolder::tidy() const {
  std::error_code ignored;
  fs::remove_all(work() / staging_name, ignored);
  if (!is_unfinished(destination_)) fs::remove(work() / data_name, ignored);
}

void RunFolder::release() {
  if (!lock_.is_held()) return;
  tidy();
  lock_.release();
  rmdir(work().c_str());
}

void RunFolder::check_destination() const {
  if (is_vacant(destination_)) return;
  if (!has_format(destination_, format_)) {
    fail_in_file(destination_.string(), 0,
                 "this exists and is not a " + format_ + ", so it is never replaced",
                 "give --out a new or empty folder");
  }
  if (force_) return;
  if (is_unfinished(destination_)) {
    fail_in_file(destination_.string(), 0, "there is already a run here, which is unfinished",
                 fmt::format("finish it with `{}`, or add --force to replace it",
                             resume_command(destination_)));
  }
  fail_in_file(destination_.string(), 0,
               "there is already a " + format_.substr(format_.find(' ') + 1) + " here",
               "give --out another folder, or add --force to replace it");
}

void RunFolder::make_parents() {
  const fs::path parent = fs::absolute(destination_).parent_path();
  for (fs::path folder = parent; !fs::exists(folder); folder = folder.parent_path()) {
    made_.push_back(folder);
  }
  make_directories(parent);
}

void RunFolder::claim_free(const fs::path& wanted) {
  make_parents();
  destination_ = free_path(wanted);
  while (!fs::create_directory(destination_)) destination_ = free_path(wanted);
  made_.insert(made_.begin(), destination_);
  claim();
}

void RunFolder::claim() {
  if (lock_.is_held()) return;
  const bool is_new = !fs::exists(destination_);
  make_parents();
  if (!lock_.try_acquire(work() / lock_name)) fail_locked(destination_);
  if (is_new) made_.insert(made_.begin(), destination_);
  check_destination();
  tidy();
}

OutputFile RunFolder::open_staged_file(const std::string& name, FileChecksum* checksum) {
  claim();
  const fs::path path = work() / staging_name / name;
  make_directories(path.parent_path());
  return OutputFile(path, checksum);
}

OutputFile RunFolder::draft(const std::string& name) { return open_staged_file(name, nullptr); }

OutputFile RunFolder::create(const std::string& name) {
  created_.push_back(name);
  return open_staged_file(name, is_archive_name(name) ? nullptr : &(checksums_[name] = {}));
}

void RunFolder::commit(const std::string& name) {
  move_file(work() / staging_name / name, work() / name);
  sync_directory(work());
}

void RunFolder::discard_checkpoint() { fs::remove(work() / checkpoint_name); }

fs::path RunFolder::newest(const std::string& name) const {
  return fs::exists(work() / name) ? work() / name : destination_ / name;
}

void RunFolder::clear_destination(const std::vector<std::string>& new_names) {
  const fs::path journal = work() / journal_name;
  const bool has_manifest = parse_manifest_file(destination_ / manifest_name)["format"] == format_;
  const Json old_manifest =
      parse_manifest_file(has_manifest ? destination_ / manifest_name : journal);
  Replacement replacement(destination_, rename_log_);
  const std::set<std::string> intact_names = replacement.find_intact_files(old_manifest);
  if (has_manifest) {
    move_file(destination_ / manifest_name, journal);
    sync_directory(work());
    sync_directory(destination_);
  }

  // A resumed run goes on with the data that are already there.
  const bool keeps_data = is_unfinished(destination_) && !fs::exists(work() / data_name);
  const auto is_kept = [&](const std::string& name) { return keeps_data && name == data_name; };
  for (const std::string& name : list_result_files(old_manifest)) {
    if (!is_kept(name)) replacement.remove_old_file(name, intact_names.contains(name));
  }
  for (const std::string& name : new_names) {
    if (!is_kept(name)) replacement.back_up_conflicts(name);
  }
  replacement.back_up_conflicts(manifest_name);
  if (format_ == run_format) replacement.rename_derived_results();
}

void RunFolder::publish(const Json& description) {
  claim();
  const bool is_run = is_unfinished(destination_);
  std::vector<std::string> names = created_;
  if (is_run) names.insert(names.end(), {data_name, checkpoint_name});
  Json manifest = {{"format", format_}, {"format_version", manifest_version}};
  manifest.update(description);
  manifest["files"] = names;
  manifest["checksums"] = checksums_;
  OutputFile file = draft(journal_name);
  file.write(to_string(manifest));
  file.close();

  // The manifest goes first and comes last, so that a mixture of two runs is never taken for one.
  // Meanwhile the journal, first the old manifest and then the new, says which files are gtm's.
  clear_destination(names);
  commit(journal_name);
  std::set<fs::path> folders = {destination_};
  for (const std::string& name : created_) {
    move_file(work() / staging_name / name, destination_ / name);
    folders.insert((destination_ / name).parent_path());
  }
  if (is_run) move_file(newest(data_name), destination_ / data_name);
  for (const fs::path& folder : folders) sync_directory(folder);
  move_file(work() / journal_name, destination_ / manifest_name);
  tidy();
  if (is_run) move_file(work() / checkpoint_name, destination_ / checkpoint_name);
  release();
  sync_directory(destination_);
}

}  // namespace gtm
