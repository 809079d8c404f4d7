// JSON Lines: an object on each line, through nlohmann-json's SAX parser.
#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/sheet.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

using Strings = std::vector<std::string>;

/// The columns are the keys in this many lines, or in more if one that is asked for is not there.
constexpr std::int64_t min_scanned_line_count = 1000;
constexpr std::size_t max_column_count = 100'000;
constexpr std::size_t max_key_bytes = 1000;

/// The value of one key.
struct JsonCell {
  /// One for a scalar, none for null, and any number for an array.
  Strings items;
  /// The number of the object that last set it.
  std::int64_t object_number = 0;
  bool has_nested_items = false;
};

/// Parses one line into a cell for each key.
class ObjectParser : public nlohmann::json::json_sax_t {
 public:
  explicit ObjectParser(std::string path) : path_(std::move(path)) {}

  /// A key that is not yet a column is ignored, unless `adds_columns`.
  void parse_line(std::string_view text, std::int64_t line, bool adds_columns) {
    line_ = line;
    ++object_count_;
    adds_columns_ = adds_columns;
    key_.clear();
    if (!trimmed(text).starts_with('{')) {
      fail_in_file(path_, line, "this line is not a JSON object",
                   "JSON Lines has one whole object on each line");
    }
    nlohmann::json::sax_parse(text, this);
  }

  [[nodiscard]] const Strings& get_names() const { return names_; }
  /// Null if the last line does not have that column.
  [[nodiscard]] const JsonCell* find_cell(std::size_t column) const {
    return cells_[column].object_number == object_count_ ? &cells_[column] : nullptr;
  }

  bool null() override { return add_item(""); }
  bool boolean(bool value) override { return add_item(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override {
    return add_item(fmt::format_int(value).c_str());
  }
  bool number_unsigned(number_unsigned_t value) override {
    return add_item(fmt::format_int(value).c_str());
  }
  /// The digits as written keep a long id whole.
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return add_item(text);
  }
  bool string(string_t& value) override {
    if (value.find('\0') != std::string::npos) std::ranges::replace(value, '\0', ' ');
    return add_item(value);
  }
  bool binary(binary_t& /*value*/) override { return false; }

  bool start_object(std::size_t /*size*/) override {
    if (array_depth_ > 0) return start_array(0);
    prefix_sizes_.push_back(prefix_sizes_.empty() ? 0 : (key_ += '.').size());
    return check_depth();
  }
  bool key(string_t& name) override {
    if (array_depth_ > 0) return true;
    key_.resize(prefix_sizes_.back());
    key_ += name;
    if (key_.size() > max_key_bytes) {
      fail_in_file(path_, line_, fmt::format("a key is longer than {} bytes", max_key_bytes));
    }
    return true;
  }
  bool end_object() override {
    if (array_depth_ > 0) return end_array();
    prefix_sizes_.pop_back();
    return true;
  }
  bool start_array(std::size_t /*size*/) override {
    if (array_depth_++ == 0) {
      open_cell();
    } else if (cell_ != nullptr) {
      cell_->has_nested_items = true;
    }
    return check_depth();
  }
  bool end_array() override {
    --array_depth_;
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    fail_in_file(path_, line_, fmt::format("this line is not valid JSON at byte {}", position),
                 "JSON Lines has one whole object on each line, with null for a missing value");
  }

 private:
  [[nodiscard]] bool check_depth() const {
    check_nesting_depth(prefix_sizes_.size() + array_depth_, path_, line_);
    return true;
  }

  void open_cell() {
    auto column = columns_.find(key_);
    if (column == columns_.end() && adds_columns_) {
      if (names_.size() == max_column_count) {
        fail_in_file(path_, line_,
                     fmt::format("the objects have more than {} keys", max_column_count));
      }
      column = columns_.emplace(key_, names_.size()).first;
      names_.push_back(key_);
      cells_.emplace_back();
    }
    cell_ = column == columns_.end() ? nullptr : &cells_[column->second];
    if (cell_ == nullptr) return;
    if (cell_->object_number == object_count_) {
      fail_in_file(path_, line_, fmt::format("this object has the key `{}` twice", key_));
    }
    cell_->items.clear();
    cell_->object_number = object_count_;
    cell_->has_nested_items = false;
  }

  bool add_item(std::string_view value) {
    if (array_depth_ == 0) open_cell();
    if (cell_ != nullptr && array_depth_ <= 1 && !value.empty()) cell_->items.emplace_back(value);
    return true;
  }

  std::string path_;
  Strings names_;
  std::map<std::string, std::size_t> columns_;
  std::vector<JsonCell> cells_;
  std::int64_t line_ = 0;
  std::int64_t object_count_ = 0;
  bool adds_columns_ = false;
  /// The current key, after those of the objects around it.
  std::string key_;
  /// For each open object, where its own key starts in `key_`.
  std::vector<std::size_t> prefix_sizes_;
  /// Objects inside an array count too.
  std::size_t array_depth_ = 0;
  JsonCell* cell_ = nullptr;
};

class JsonLinesSheet : public Sheet {
 public:
  JsonLinesSheet(const TableFile& file, const FileOptions& options)
      : text_(file.path, options.encoding),
        parser_(file.path),
        splits_arrays_(file.form == TableFile::Form::Rows || file.form == TableFile::Form::Counts),
        item_separator_(!file.has_text()        ? "; "
                        : options.split.empty() ? "\n"
                                                : options.split) {}

  Header header(const Strings& column_names) override {
    read_columns_ = column_names;
    const auto is_absent = [&](const std::string& name) { return header_.find(name).empty(); };
    while (has_unscanned_lines_ && (scanned_line_count_ == 0 || column_names.empty() ||
                                    std::ranges::any_of(column_names, is_absent))) {
      scan_lines(std::max(min_scanned_line_count, scanned_line_count_));
    }
    return header_;
  }

  void for_each_row(const Header& header, const Visit& visit) override {
    is_read_.assign(header.names.size(), false);
    for (const std::string& name : read_columns_) {
      for (const int column : header.find(name)) is_read_[column] = true;
    }
    text_.for_each_line([&](std::string_view text, std::int64_t line) {
      if (trimmed(text).empty()) return;
      parser_.parse_line(text, line, false);
      visit_object(line, visit);
    });
  }

  std::string finish() override { return text_.finish(); }

 private:
  void scan_lines(std::int64_t count) {
    const std::int64_t last_line = scanned_line_count_ + count;
    text_.read_lines(last_line);
    std::string_view rest = text_.held().substr(scanned_bytes_);
    while (scanned_line_count_ < last_line && !rest.empty()) {
      const std::string_view text = take_line(rest);
      ++scanned_line_count_;
      if (trimmed(text).empty()) continue;
      parser_.parse_line(text, scanned_line_count_, true);
      if (header_.sample.size() < Header::sample_rows) {
        visit_object(scanned_line_count_, [&](const Record& row) { header_.add_sample_row(row); });
      }
    }
    scanned_bytes_ = text_.held().size() - rest.size();
    has_unscanned_lines_ = scanned_line_count_ == last_line;
    header_.names = parser_.get_names();
  }

  /// An array in a column that is read gives a row for each item, if `splits_arrays_`.
  void visit_object(std::int64_t line, const Visit& visit) {
    const Strings& names = parser_.get_names();
    fields_.assign(names.size(), {});
    joined_items_.resize(names.size());
    std::optional<std::size_t> split_column;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const JsonCell* cell = parser_.find_cell(i);
      if (cell == nullptr) continue;
      const bool is_read = i < is_read_.size() && is_read_[i];
      if (is_read && cell->has_nested_items) {
        fail_in_file(text_.path(), line,
                     fmt::format("`{}` holds an array of objects or arrays", names[i]));
      }
      if (cell->items.size() == 1) {
        fields_[i] = cell->items[0];
      } else if (!is_read || !splits_arrays_ || cell->items.empty()) {
        fields_[i] = joined_items_[i] = fmt::to_string(fmt::join(cell->items, item_separator_));
      } else if (std::exchange(split_column, i)) {
        fail_in_file(text_.path(), line,
                     fmt::format("`{}` is the second array in this object", names[i]),
                     "each item of one array makes a row, so give the other columns single values");
      }
    }
    if (!split_column) return visit({line, fields_});
    for (const std::string& item : parser_.find_cell(*split_column)->items) {
      fields_[*split_column] = item;
      visit({line, fields_});
    }
  }

  TextFile text_;
  ObjectParser parser_;
  bool splits_arrays_;
  std::string item_separator_;
  Header header_;
  std::int64_t scanned_line_count_ = 0;
  std::size_t scanned_bytes_ = 0;
  bool has_unscanned_lines_ = true;
  /// The names that `header` was last asked for; and whether each column is among them.
  Strings read_columns_;
  std::vector<bool> is_read_;
  std::vector<std::string_view> fields_;
  Strings joined_items_;
};

}  // namespace

std::unique_ptr<Sheet> open_json_lines(const TableFile& file, const FileOptions& options) {
  return std::make_unique<JsonLinesSheet>(file, options);
}

}  // namespace gtm
