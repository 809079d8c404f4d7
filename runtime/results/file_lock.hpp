// An exclusive lock between processes, threads and NFS clients.
#pragma once

#include <filesystem>

namespace gtm {

/// It locks a regular file that is open for writing, because NFS keeps a lock on a directory local
/// to one host. The kernel releases it however the process ends.
class FileLock {
 public:
  FileLock() = default;
  ~FileLock() { release(); }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

  /// Creates `path` and its parents. Returns false if another FileLock holds it.
  [[nodiscard]] bool try_acquire(const std::filesystem::path& path);
  /// Removes the file, if this object holds the lock.
  void release();
  [[nodiscard]] bool is_held() const { return descriptor_ >= 0; }

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

/// Whether any FileLock holds `path`. It creates nothing.
bool is_file_locked(const std::filesystem::path& path);

}  // namespace gtm
