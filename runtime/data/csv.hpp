// Delimited text, through libcsv.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gtm {

struct Dialect {
  char separator = ',';
  /// Plain TSV has no quoting: a `"` is then a character like any other.
  bool quotes = true;
};

struct Record {
  /// Where it starts, counted from 1.
  std::int64_t line = 0;
  std::span<const std::string_view> fields;

  /// Empty where there is none.
  [[nodiscard]] std::string_view field(int place) const {
    return static_cast<std::size_t>(place) < fields.size() ? fields[place] : std::string_view();
  }
};

/// Visits each record that is not blank, until `visit` returns false. The text may come in parts.
class RecordReader {
 public:
  using Visit = std::function<bool(const Record&)>;
  RecordReader(Dialect dialect, Visit visit);
  ~RecordReader();
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  void set_dialect(Dialect dialect);
  /// Gives false once reading has stopped.
  bool read(std::string_view part);
  /// Gives the line of the record whose quotes are malformed, if reading stopped at one.
  std::optional<std::int64_t> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A RecordReader over a whole text.
std::optional<std::int64_t> read_records(std::string_view text, Dialect dialect,
                                         RecordReader::Visit visit);

/// In quotes, if a CSV file would need them.
std::string to_quoted(std::string text);
/// A label as a CSV field. One that a spreadsheet would take for a formula gets a `'` in front.
std::string to_field(std::string_view label);
/// Undoes the `'` of to_field.
std::string_view from_field(std::string_view field);

}  // namespace gtm
