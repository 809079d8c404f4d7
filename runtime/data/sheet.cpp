#include "runtime/data/sheet.hpp"

#include <fmt/format.h>
#include <filesystem>

#include "compiler/plan/process_memory.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/data/file_format.hpp"

namespace gtm {
namespace {

class DelimitedSheet : public Sheet {
 public:
  DelimitedSheet(const TableFile& file, const std::string& encoding, std::size_t column_count)
      : text_(file.path, encoding) {
    text_.read_lines(1);
    reject_text_format(text_.held(), file);
    // New data follow the fit's --no-header where their first line cannot be a header.
    if (!file.has_header || (!file.other_has_header && starts_with_numbers(text_.held()))) {
      numbered_header_ = make_numbered_header(text_, column_count);
    }
  }

  Header header(const std::vector<std::string>& wanted) override {
    return numbered_header_ ? *numbered_header_ : find_header(text_, wanted);
  }
  [[nodiscard]] std::vector<std::string> get_own_columns(
      const std::vector<std::string>& default_names) const override {
    std::vector<std::string> numbers;
    while (numbered_header_ && numbers.size() < default_names.size()) {
      numbers.push_back(std::to_string(numbers.size() + 1));
    }
    return numbers;
  }
  void for_each_row(const Header& header, const Visit& visit) override {
    gtm::for_each_row(text_, header, visit);
  }
  std::string finish() override { return text_.finish(); }

 private:
  TextFile text_;
  std::optional<Header> numbered_header_;
};

/// Throws UserError unless the file's option can read its format.
void check_form(const TableFile& file, FileFormat format) {
  using enum TableFile::Form;
  if (format == FileFormat::Delimited) return;
  const bool is_counts = is_count_format(format);
  if (file.form == Lines || (is_counts ? file.form == Text || file.form == Labels
                                       : file.form == Wide && format != FileFormat::JsonLines)) {
    fail_in_file(file.path, 0,
                 fmt::format("this is in the format {}, which {} does not read",
                             get_format_name(format), option_for(file.form)),
                 fmt::format("use {} {}",
                             is_counts                         ? "--counts"
                             : format == FileFormat::JsonLines ? "--text"
                                                               : "--data",
                             shell_word(file.table + "=" + file.path)));
  }
}

}  // namespace

void check_nesting_depth(std::size_t depth, const std::string& path, std::int64_t line) {
  constexpr std::size_t max_depth = 100;
  if (depth <= max_depth) return;
  fail_in_file(path, line, fmt::format("the nesting is deeper than the limit of {}", max_depth));
}

void require_id_memory(std::int64_t id_count, const std::string& path) {
  // A label, its entries in two hash tables, and a blank row.
  constexpr double bytes_per_id = 400;
  require_memory(static_cast<double>(id_count) * bytes_per_id, "reading " + printable(path));
}

void Sheet::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const std::runtime_error&) {
    finish();
    throw;
  }
}

std::unique_ptr<Sheet> open_sheet(const TableFile& file, const FileOptions& options, SheetUse use) {
  const std::string& encoding = options.encoding;
  const bool is_directory = file.form == TableFile::Form::Text && !file.memory &&
                            std::filesystem::is_directory(file.path);
  const FileFormat format =
      file.memory || is_directory ? FileFormat::Delimited : get_file_format(file.path);
  check_form(file, format);
  if (!file.has_header && (file.memory || is_directory || format != FileFormat::Delimited ||
                           file.form == TableFile::Form::Lines)) {
    fail_usage(fmt::format("--no-header {}: {} is not read as delimited text", file.table,
                           printable(file.path)));
  }
  if (file.memory) return open_memory(file.path, *file.memory);
  if (is_directory) return open_folder(file.path, encoding);
  if (file.form == TableFile::Form::Lines) return open_lines(file, options);
  switch (format) {
    case FileFormat::Delimited:
      return std::make_unique<DelimitedSheet>(file, encoding, use.column_count);
    case FileFormat::JsonLines: return open_json_lines(file, options);
    case FileFormat::MatrixMarket: return open_matrix_market(file.path, encoding, use);
    case FileFormat::LdaC: return open_lda_c(file.path, encoding);
    default: return open_graph(file, encoding, use);
  }
}

}  // namespace gtm
