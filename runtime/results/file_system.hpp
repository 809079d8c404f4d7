// Operations on paths and directories. Those that write throw UserError.
#pragma once

#include <filesystem>

namespace gtm {

/// Unlike std::filesystem::exists, it is true of a dangling symbolic link.
bool is_path_taken(const std::filesystem::path& path);
/// `stem` and then `extension`, with -2, -3 and so on between them if that path is taken.
std::filesystem::path free_path(const std::filesystem::path& stem, std::string_view extension = {});

/// Whether `path` names the file that `descriptor` has open.
bool is_same_file(int descriptor, const std::filesystem::path& path);

void make_directories(const std::filesystem::path& directory);
/// Creates the parents of `to`, and replaces any file there.
void move_file(const std::filesystem::path& from, const std::filesystem::path& to);
/// Renames `path` to a free path that ends in `.backup`, or that and a number, and returns it.
std::filesystem::path move_to_backup(const std::filesystem::path& path);
/// Makes the directory's entries durable, on file systems that can.
void sync_directory(const std::filesystem::path& directory);

}  // namespace gtm
