// Which format a file has: by its extension if gtm reads it, and by its first bytes if not.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/data/reading.hpp"

namespace gtm {

enum class FileFormat : std::uint8_t {
  Delimited,
  JsonLines,
  GraphMl,
  Gml,
  Pajek,
  MatrixMarket,
  LdaC
};

/// In lower case and with its dot, ignoring a last `.gz`.
std::string get_extension(const std::string& path);

FileFormat get_file_format(const std::string& path);
/// "Matrix Market" and so on.
std::string_view get_format_name(FileFormat format);
/// Whether its rows and columns have only numbers, and its cells are counts.
inline bool is_count_format(FileFormat format) {
  return format == FileFormat::MatrixMarket || format == FileFormat::LdaC;
}

/// Throws UserError, with the format's name, if a file starts as a known binary format does.
void reject_binary_format(std::string_view first_bytes, const std::string& path);

/// Likewise for a text format, in a file that is to be read as delimited text or as lines.
void reject_text_format(std::string_view first_lines, const TableFile& file);

}  // namespace gtm
