#include "runtime/results/result_file.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/csv.hpp"
#include "runtime/results/archive.hpp"
#include "runtime/results/manifest.hpp"
#include "runtime/results/row_count_check.hpp"

namespace gtm {
namespace fs = std::filesystem;

namespace {

/// A file, and the manifest that lists it as `name`.
struct ListedFile {
  [[nodiscard]] fs::path get_path() const { return directory / name; }

  fs::path directory;
  Json manifest;
  std::string name;
};

ListedFile find_listed_file(const fs::path& file) {
  fs::path name = file.filename();
  for (fs::path directory = file.parent_path();; directory = directory.parent_path()) {
    Json manifest = parse_manifest_file(directory / manifest_name);
    if (list_result_files(manifest).contains(name.string())) {
      return {directory, std::move(manifest), name.string()};
    }
    if (!directory.has_relative_path()) break;
    name = directory.filename() / name;
  }
  fail_in_file(file.string(), 0, "no run.json lists this file in `files`");
}

[[noreturn]] void fail_verification(const ListedFile& file, std::string_view reason) {
  fail_in_file(file.get_path().string(), 0,
               fmt::format("the file is truncated, modified or from another run: {}", reason),
               "restore it from a copy, or repeat the command that wrote it");
}

void verify_size(const ListedFile& file, std::uint64_t expected_size) {
  std::error_code error;
  const std::uint64_t size = fs::file_size(file.get_path(), error);
  if (error) fail_in_file(file.get_path().string(), 0, "cannot open the file: " + error.message());
  if (size == expected_size) return;
  fail_verification(
      file, fmt::format("its size is {} bytes, and run.json expects {}", size, expected_size));
}

/// Passes blocks to `consume` until it returns false, and then verifies at least those blocks.
void read_with_checksum(const ListedFile& file,
                        const std::function<bool(std::string_view)>& consume) {
  const FileChecksum expected = file.manifest.at("checksums").at(file.name);
  FileChecksum actual;
  InputFile input(file.get_path().string());
  bool is_consuming = true;
  for (std::string_view block; (is_consuming || actual.size != actual.get_prefix_size()) &&
                               !(block = input.next_block()).empty();) {
    actual.update(block);
    is_consuming = is_consuming && consume(block);
  }
  verify_size(file, expected.size);
  if (std::ranges::mismatch(actual.prefix_crcs, expected.prefix_crcs).in1 !=
      actual.prefix_crcs.end()) {
    fail_verification(file, "its CRC-32 differs from that in run.json");
  }
}

/// Visits the header too. Without a checksum, only a file that is read to its end has a row count.
void read_with_row_count(const ListedFile& file, const RecordReader::Visit& visit) {
  RowCountCheck row_counts(file.manifest, file.name);
  std::size_t column_count = 0;
  bool is_stopped = false;
  RecordReader reader({}, [&](const Record& record) {
    if (column_count == 0) {
      column_count = record.fields.size();
    } else {
      if (record.fields.size() != column_count) fail_damaged_result(file.get_path(), record.line);
      row_counts.add_row(record.fields);
    }
    is_stopped = !visit(record);
    return !is_stopped;
  });
  InputFile input(file.get_path().string());
  bool ends_in_newline = false;
  for (std::string_view block; !(block = input.next_block()).empty() && reader.read(block);) {
    ends_in_newline = block.ends_with('\n');
  }
  if (is_stopped) return;
  if (const auto line = reader.finish()) fail_damaged_result(file.get_path(), *line);
  if (!ends_in_newline) fail_verification(file, "its last line is incomplete");
  if (!row_counts.is_complete()) fail_verification(file, "its row count differs from run.json");
}

void read_records_with_checksum(const ListedFile& file, const RecordReader::Visit& visit) {
  RecordReader reader({}, visit);
  read_with_checksum(file, [&](std::string_view block) { return reader.read(block); });
  if (const auto line = reader.finish()) fail_damaged_result(file.get_path(), *line);
}

bool has_file_suffix(const fs::path& path, const std::string& suffix) {
  std::string bytes(suffix.size(), 0);
  std::ifstream(path)
      .seekg(-std::ssize(bytes), std::ios::end)
      .read(bytes.data(), std::ssize(bytes));
  return bytes == suffix;
}

/// An archive ends with its own SHA-256, so only its origin remains to be checked.
void verify_archive(const ListedFile& file) {
  const std::string stem = fs::path(file.name).stem().string();
  ArchiveReader reader(file.get_path(), "gtm " + stem);
  if (file.name != checkpoint_name) {
    const std::string expected = file.manifest.value(stem + "_sha256", "");
    if (has_file_suffix(file.get_path(), expected)) return;
    fail_verification(file, "its SHA-256 differs from that in run.json");
  }
  // A checkpoint holds timings, so its checksum in run.json would differ between equal runs.
  std::string setup_text;
  reader(setup_text);
  const Json setup = parse_manifest(std::istringstream(setup_text));
  for (const char* key : {"/data_sha256", "/seed", "/params", "/model/text", "/options/chains",
                          "/options/warmup", "/options/sweeps"}) {
    const Json::json_pointer pointer(key);
    if (file.manifest.contains(pointer) && setup.value(pointer, Json()) != file.manifest[pointer]) {
      fail_verification(file,
                        fmt::format("its `{}` differs from that in run.json", pointer.back()));
    }
  }
}

void verify_listed_file(const ListedFile& file) {
  try {
    if (is_archive_name(file.name)) {
      verify_archive(file);
    } else if (file.manifest.contains("checksums")) {
      read_with_checksum(file, [](std::string_view) { return true; });
    } else if (!file.name.ends_with(".npy")) {
      read_with_row_count(file, [](const Record&) { return true; });
    } else if (const auto size = compute_draw_array_size(file.manifest, file.name)) {
      verify_size(file, *size);
    }
  } catch (const Json::exception& error) {
    fail_damaged_manifest(file.directory, error);
  }
}

}  // namespace

void fail_damaged_result(const fs::path& file, std::int64_t line) {
  fail_in_file(file.string(), line, "this is not as `gtm fit` wrote it");
}

double to_number(std::string_view field) {
  double value = 0;
  std::from_chars(field.data(), field.data() + field.size(), value);
  return value;
}

void read_result(const fs::path& file, std::size_t least_width, std::vector<std::string>& header,
                 const std::function<bool(Fields)>& visit) {
  header.clear();
  const auto visit_record = [&](const Record& record) {
    if (record.fields.size() < least_width) fail_damaged_result(file, record.line);
    if (!header.empty()) return visit(record.fields);
    header.assign(record.fields.begin(), record.fields.end());
    return true;
  };
  const ListedFile listed = find_listed_file(file);
  listed.manifest.contains("checksums") ? read_records_with_checksum(listed, visit_record)
                                        : read_with_row_count(listed, visit_record);
}

void verify_result_file(const fs::path& file) { verify_listed_file(find_listed_file(file)); }

void verify_result_file(const fs::path& directory, const Json& manifest, const std::string& name) {
  verify_listed_file({directory, manifest, name});
}

}  // namespace gtm
