#include "runtime/results/file_system.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/results/output_file.hpp"

namespace gtm {
namespace fs = std::filesystem;

bool is_path_taken(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

fs::path free_path(const fs::path& stem, std::string_view extension) {
  fs::path path = fmt::format("{}{}", stem.string(), extension);
  for (int number = 2; is_path_taken(path); ++number) {
    path = fmt::format("{}-{}{}", stem.string(), number, extension);
  }
  return path;
}

bool is_same_file(int descriptor, const fs::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

void make_directories(const fs::path& directory) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error) fail_to_write(directory, error);
}

void move_file(const fs::path& from, const fs::path& to) {
  if (to.has_parent_path()) make_directories(to.parent_path());
  if (std::rename(from.c_str(), to.c_str()) != 0) fail_to_write(to);
}

fs::path move_to_backup(const fs::path& path) {
  fs::path backup = free_path(path.string() + ".backup");
  move_file(path, backup);
  return backup;
}

void sync_directory(const fs::path& directory) {
  const int descriptor = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace gtm
