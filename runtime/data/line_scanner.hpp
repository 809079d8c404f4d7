// The fields of a line that are separated by spaces or tabs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gtm {

/// Its errors are UserErrors that name the line.
class LineScanner {
 public:
  LineScanner(std::string_view text, const std::string& path, std::int64_t line_number)
      : rest_(text), path_(path), line_number_(line_number) {}

  [[nodiscard]] bool is_at_end();
  /// Empty at the end. A field in double quotes may hold spaces, and is given without them.
  std::string_view take_field();
  /// `description` says what is expected.
  std::int64_t take_integer(std::string_view description, std::int64_t min, std::int64_t max);
  [[nodiscard]] std::int64_t parse_integer(std::string_view field, std::string_view description,
                                           std::int64_t min, std::int64_t max) const;
  void expect_end();
  [[noreturn]] void fail(std::string_view message, std::string_view help = {}) const;

 private:
  std::string_view rest_;
  const std::string& path_;
  std::int64_t line_number_;
};

}  // namespace gtm
