#include "runtime/results/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <utility>

#include "runtime/results/file_system.hpp"
#include "runtime/results/output_file.hpp"

namespace gtm {
namespace {

/// Unlike fcntl's locks, flock excludes the other threads of this process too.
bool try_flock(int descriptor) {
  // A file system without locks gives another error, and gtm then runs unlocked.
  return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace

bool FileLock::try_acquire(const std::filesystem::path& path) {
  // The previous holder may remove the file and its directory between any two calls here.
  constexpr int max_attempts = 100;
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    make_directories(path.parent_path());
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == ENOENT) continue;
    if (descriptor < 0) fail_to_write(path);
    const bool is_acquired = try_flock(descriptor);
    if (is_acquired && is_same_file(descriptor, path)) {
      path_ = path;
      descriptor_ = descriptor;
      return true;
    }
    close(descriptor);
    if (!is_acquired) return false;
  }
  fail_to_write(path, std::make_error_code(std::errc::no_such_file_or_directory));
}

void FileLock::release() {
  if (!is_held()) return;
  // Unlinking after the close could remove the file of the next holder.
  if (is_same_file(descriptor_, path_)) unlink(path_.c_str());
  close(std::exchange(descriptor_, -1));
}

bool is_file_locked(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_locked = !try_flock(descriptor);
  close(descriptor);
  return is_locked;
}

}  // namespace gtm
