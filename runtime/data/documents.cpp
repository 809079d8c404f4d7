// Documents that are not in a table: the files of a folder, or the lines of a file.
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <filesystem>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/file_format.hpp"
#include "runtime/data/sheet.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

class FolderSheet : public Sheet {
 public:
  FolderSheet(const std::string& path, std::string encoding)
      : folder_(path), encoding_(std::move(encoding)) {
    for (auto entry = fs::recursive_directory_iterator(folder_); entry != fs::end(entry); ++entry) {
      const std::string name = entry->path().filename().string();
      if (name.starts_with('.') || name == "__MACOSX") {
        entry.disable_recursion_pending();
      } else if (!entry->is_directory()) {
        files_.push_back(entry->path().lexically_relative(folder_).generic_string());
      }
    }
    if (std::ranges::any_of(files_, is_txt)) {
      ignored_ = static_cast<std::int64_t>(std::erase_if(files_, std::not_fn(is_txt)));
    }
    if (files_.empty()) fail_in_file(path, 0, "this folder has no files");
    std::ranges::sort(files_, {}, [](const std::string& file) { return document_id(file); });
    const auto twin = std::ranges::adjacent_find(files_, {}, document_id);
    if (twin != files_.end()) {
      fail_in_file(path, 0, *twin + " and " + twin[1] + " would be one document",
                   "remove or rename one of them");
    }
  }

  Header header(const std::vector<std::string>& /*wanted*/) override {
    return {.names = {"file", "folder", "text"}};
  }
  [[nodiscard]] Strings get_own_columns(const Strings& default_names) const override {
    return default_names.size() == 1 ? Strings{"text"} : Strings{"file", "text"};
  }

  void for_each_row(const Header& /*header*/, const Visit& visit) override {
    for (const std::string& file : files_) {
      const std::string path = (folder_ / file).string();
      check_text(file, path, 0);
      std::string bytes = read_bytes(path);
      digest_.add(file + '\0' + std::to_string(bytes.size()) + '\0');
      digest_.add(bytes);
      const std::string text = decode(std::move(bytes), path, encoding_);
      const std::string parent = fs::path(file).parent_path().generic_string();
      const std::array<std::string_view, 3> fields = {document_id(file), parent, text};
      visit({0, fields});
    }
  }
  std::string finish() override { return digest_.finish(); }
  [[nodiscard]] std::int64_t files_ignored() const override { return ignored_; }

 private:
  static bool is_txt(const std::string& file) { return document_id(file).size() < file.size(); }

  fs::path folder_;
  std::string encoding_;
  std::vector<std::string> files_;
  std::int64_t ignored_ = 0;
  Sha256 digest_;
};

/// Whether the first lines are the rows of a table, whose other columns would become words.
bool looks_like_table(std::string_view text, const TableFile& file, const std::string& split) {
  const bool is_csv = get_extension(file.path) == ".csv";
  return std::ranges::any_of(std::string_view(is_csv ? "\t,;" : "\t"), [&](char separator) {
    std::size_t row_count = 0;
    std::size_t width = 0;
    bool has_text_heading = false;
    bool is_rectangular = split.empty();
    read_records(text, {separator, is_csv}, [&](const Record& record) {
      if (row_count++ == 0) {
        width = record.fields.size();
        has_text_heading = has_name({record.fields.begin(), record.fields.end()}, "text");
      }
      is_rectangular = is_rectangular && record.fields.size() == width && !record.fields[0].empty();
      return row_count < Header::sample_rows;
    });
    return (has_text_heading && (is_csv || width > 1)) ||
           (is_rectangular && width > 1 && row_count > 1);
  });
}

class LinesSheet : public Sheet {
 public:
  LinesSheet(const TableFile& file, const FileOptions& options)
      : text_(file.path, options.encoding) {
    text_.read_lines(Header::sample_rows);
    reject_text_format(text_.held(), file);
    if (!looks_like_table(text_.held(), file, options.split)) return;
    fail_in_file(file.path, 0, "this is a table, and --lines would take all its columns for words",
                 fmt::format("use --text {0} --columns {1}=@row,TEXT, with --no-header {1} and the "
                             "number of the column if it has no header",
                             shell_word(file.table + "=" + file.path), file.table));
  }

  Header header(const Strings& /*wanted*/) override { return {.names = {"line", "text"}}; }
  [[nodiscard]] Strings get_own_columns(const Strings& default_names) const override {
    return default_names.size() == 1 ? Strings{"text"} : Strings{"line", "text"};
  }
  [[nodiscard]] bool holds_positions(int field) const override { return field == 0; }

  void for_each_row(const Header& /*header*/, const Visit& visit) override {
    std::int64_t visited = 0;
    text_.for_each_line([&](std::string_view document, std::int64_t line) {
      // Blank lines wait for a document, since those that end the file are none.
      while (visited < line && !trimmed(document).empty()) {
        const std::string id = std::to_string(++visited);
        const std::array<std::string_view, 2> fields = {id, visited == line ? document : ""};
        visit({visited, fields});
      }
    });
  }

  std::string finish() override { return text_.finish(); }

 private:
  TextFile text_;
};

}  // namespace

std::string_view document_id(std::string_view file) {
  for (const std::string_view ending : {".txt", ".TXT", ".txt.gz"}) {
    if (file.ends_with(ending)) return file.substr(0, file.size() - ending.size());
  }
  return file;
}

std::unique_ptr<Sheet> open_folder(const std::string& path, const std::string& encoding) {
  return std::make_unique<FolderSheet>(path, encoding);
}

std::unique_ptr<Sheet> open_lines(const TableFile& file, const FileOptions& options) {
  return std::make_unique<LinesSheet>(file, options);
}

}  // namespace gtm
