// Matrix Market and LDA-C: sparse matrices whose rows and columns have only numbers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/line_scanner.hpp"
#include "runtime/data/sheet.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

using Strings = std::vector<std::string>;

constexpr std::int64_t max_index = std::numeric_limits<std::int32_t>::max();

class CountSheet : public Sheet {
 public:
  CountSheet(const std::string& path, const std::string& encoding) : text_(path, encoding) {}

  Header header(const Strings& /*column_names*/) override { return {.names = get_names()}; }
  [[nodiscard]] Strings get_own_columns(const Strings& default_names) const override {
    Strings names = get_names();
    names.resize(std::clamp<std::size_t>(default_names.size(), 2, names.size()));
    return names;
  }
  [[nodiscard]] bool holds_positions(int field) const override { return field < 2; }
  std::string finish() override { return text_.finish(); }

 protected:
  static void visit_entry(const Visit& visit, std::int64_t line, std::int64_t row,
                          std::string_view column, std::string_view value) {
    const fmt::format_int row_id(row);
    const std::array<std::string_view, 3> fields = {
        {{row_id.data(), row_id.size()}, column, value}};
    visit({line, fields});
  }

  TextFile& get_text() { return text_; }

 private:
  static Strings get_names() { return {"row", "column", "count"}; }

  TextFile text_;
};

class MatrixMarketSheet : public CountSheet {
 public:
  MatrixMarketSheet(const std::string& path, const std::string& encoding, SheetUse use)
      : CountSheet(path, encoding), path_(path), use_(use) {
    for (std::size_t offset = 0; size_line_ == 0;) {
      get_text().read_lines(++line_count_);
      std::string_view rest = get_text().held().substr(offset);
      if (rest.empty()) fail_in_file(path, 0, "the file ends before the size of its matrix");
      const std::string_view line = trimmed(take_line(rest));
      offset = get_text().held().size() - rest.size();
      if (line.empty()) continue;
      if (!has_banner_) {
        read_banner({line, path_, line_count_});
      } else if (!line.starts_with('%')) {
        read_size({line, path_, line_count_});
      }
    }
  }

  void visit_declared_ids(int field,
                          const std::function<void(std::string_view)>& visit) const override {
    if (field >= 2) return;
    const std::int64_t count =
        use_.has_one_node_plate ? std::ranges::max(sizes_) : sizes_.at(field);
    require_id_memory(count, path_);
    for (std::int64_t id = 1; id <= count; ++id) visit(std::to_string(id));
  }

  [[nodiscard]] std::string describe_assumption() const override {
    return is_mirrored() ? "the matrix is symmetric, so each entry stands on both sides" : "";
  }

  void for_each_row(const Header& /*header*/, const Visit& visit) override {
    std::int64_t entry_count = 0;
    std::array<std::int64_t, 2> indices = {0, 1};
    get_text().for_each_line([&](std::string_view line, std::int64_t line_number) {
      LineScanner scanner(line, path_, line_number);
      if (line_number <= size_line_ || scanner.is_at_end() || line.starts_with('%')) return;
      if (++entry_count > expected_entry_count_) {
        scanner.fail(fmt::format("line {} declares {} entries, and this is one more", size_line_,
                                 expected_entry_count_));
      }
      auto& [row, column] = indices;
      if (is_sparse_) {
        row = scanner.take_integer("a row", 1, sizes_[0]);
        column = scanner.take_integer("a column", 1, sizes_[1]);
      } else if (++row > sizes_[0]) {
        ++column;
        row = is_symmetric_ ? column : 1;
      }
      const std::string_view value = has_values_ ? scanner.take_field() : "1";
      if (value.empty()) scanner.fail("this entry has no value");
      scanner.expect_end();
      visit_entry(visit, line_number, row, fmt::format_int(column).c_str(), value);
      if (is_mirrored() && row != column) {
        visit_entry(visit, line_number, indices[1], fmt::format_int(indices[0]).c_str(), value);
      }
    });
    if (entry_count == expected_entry_count_) return;
    fail_in_file(path_, size_line_,
                 fmt::format("this line declares {} entries, and the file has {}",
                             expected_entry_count_, entry_count),
                 "the file may be truncated");
  }

 private:
  [[nodiscard]] bool is_mirrored() const { return is_symmetric_ && !use_.is_undirected; }

  void read_banner(LineScanner scanner) {
    const auto take_choice = [&](const Strings& choices) {
      std::string word = folded(scanner.take_field());
      if (!has_name(choices, word)) {
        scanner.fail(fmt::format("expected `{}` in the first line of a Matrix Market file",
                                 fmt::join(choices, "` or `")),
                     "write it as in %%MatrixMarket matrix coordinate integer general");
      }
      return word;
    };
    take_choice({"%%MatrixMarket"});
    take_choice({"matrix"});
    is_sparse_ = take_choice({"coordinate", "array"}) == "coordinate";
    Strings value_types = {"integer", "unsigned-integer", "real", "double"};
    if (is_sparse_) value_types.emplace_back("pattern");
    has_values_ = take_choice(value_types) != "pattern";
    is_symmetric_ = take_choice({"general", "symmetric"}) == "symmetric";
    has_banner_ = true;
  }

  void read_size(LineScanner scanner) {
    auto& [row_count, column_count] = sizes_;
    row_count = scanner.take_integer("the number of rows", 0, max_index);
    column_count = scanner.take_integer("the number of columns", 0, max_index);
    if (is_symmetric_ && row_count != column_count) {
      scanner.fail("a symmetric matrix needs as many rows as columns");
    }
    expected_entry_count_ =
        is_sparse_      ? scanner.take_integer("the number of entries", 0, max_index * max_index)
        : is_symmetric_ ? row_count * (row_count + 1) / 2
                        : row_count * column_count;
    scanner.expect_end();
    size_line_ = line_count_;
  }

  std::string path_;
  SheetUse use_;
  std::int64_t line_count_ = 0;
  bool has_banner_ = false;
  bool is_sparse_ = true;
  bool has_values_ = true;
  bool is_symmetric_ = false;
  std::int64_t size_line_ = 0;
  std::array<std::int64_t, 2> sizes_{};
  std::int64_t expected_entry_count_ = 0;
};

class LdaCSheet : public CountSheet {
 public:
  LdaCSheet(const std::string& path, const std::string& encoding)
      : CountSheet(path, encoding), path_(path), vocabulary_path_(path + ".vocab") {
    if (!std::filesystem::exists(vocabulary_path_)) return;
    TextFile(vocabulary_path_, encoding).for_each_line([&](std::string_view word, std::int64_t) {
      vocabulary_.emplace_back(word);
    });
  }

  [[nodiscard]] std::string describe_assumption() const override {
    return vocabulary_.empty() ? "" : "the words are the lines of " + vocabulary_path_;
  }

  void for_each_row(const Header& /*header*/, const Visit& visit) override {
    const std::int64_t max_term = vocabulary_.empty() ? max_index : std::ssize(vocabulary_) - 1;
    std::int64_t document = 0;
    get_text().for_each_line([&](std::string_view line, std::int64_t line_number) {
      LineScanner scanner(line, path_, line_number);
      if (scanner.is_at_end()) return;
      ++document;
      const std::int64_t term_count = scanner.take_integer("the number of terms", 0, max_index);
      // A count of 0 makes the document a member.
      if (term_count == 0) visit_entry(visit, line_number, document, "0", "0");
      for (std::int64_t i = 0; i < term_count; ++i) {
        const std::string_view entry = scanner.take_field();
        const std::size_t colon = entry.find(':');
        if (colon == std::string_view::npos || colon + 1 == entry.size()) {
          scanner.fail(fmt::format("expected {} of the form TERM:COUNT, and found {}",
                                   counted(term_count, "field"), i));
        }
        const std::int64_t term =
            scanner.parse_integer(entry.substr(0, colon), "a term", 0, max_term);
        visit_entry(visit, line_number, document,
                    vocabulary_.empty() ? std::string_view(fmt::format_int(term).c_str())
                                        : std::string_view(vocabulary_[term]),
                    entry.substr(colon + 1));
      }
      scanner.expect_end();
    });
  }

 private:
  std::string path_;
  /// gensim writes the words there.
  std::string vocabulary_path_;
  Strings vocabulary_;
};

}  // namespace

std::unique_ptr<Sheet> open_matrix_market(const std::string& path, const std::string& encoding,
                                          SheetUse use) {
  return std::make_unique<MatrixMarketSheet>(path, encoding, use);
}

std::unique_ptr<Sheet> open_lda_c(const std::string& path, const std::string& encoding) {
  return std::make_unique<LdaCSheet>(path, encoding);
}

}  // namespace gtm
