// The text of a model, and places in it.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace gtm {

/// A model file, or a file of families.
struct Source {
  std::string name;
  std::string text;
};

/// A run of bytes in a source. It keeps the source alive, so an error can be shown at any stage.
struct Span {
  std::shared_ptr<const Source> source;
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] int line() const;
  /// "FILE:LINE".
  [[nodiscard]] std::string place() const;
  /// From the start of this span to the end of `last`.
  [[nodiscard]] Span through(const Span& last) const { return {source, begin, last.end}; }
};

/// Reads a UTF-8 file; throws UserError when it cannot.
Source read_source(const std::string& path);

}  // namespace gtm
