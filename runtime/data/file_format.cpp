#include "runtime/data/file_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <regex>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

using namespace std::string_view_literals;

struct ReadableFormat {
  FileFormat format;
  std::string_view name;
  std::array<std::string_view, 2> extensions;
  /// Matches the start of such a file.
  const char* pattern;
};

constexpr auto readable_formats = std::to_array<ReadableFormat>({
    {FileFormat::JsonLines, "JSON Lines", {".jsonl", ".ndjson"}, R"(\{ *"[^"\n]*" *:)"},
    {FileFormat::GraphMl, "GraphML", {".graphml"}, R"((<[?!][^<]*)*<graphml)"},
    {FileFormat::Gml,
     "GML",
     {".gml"},
     R"(((Creator|Version) [^\n]*\n)*graph\s*\[\s+(node|directed|multigraph|comment|id|name)\s)"},
    {FileFormat::Pajek, "Pajek", {".net"}, R"((\*network[^\n]*\s+)?\*vertices\s+\d)"},
    {FileFormat::MatrixMarket, "Matrix Market", {".mtx", ".mm"}, "%%MatrixMarket"},
    {FileFormat::LdaC, "LDA-C", {".ldac", ".lda-c"}, R"(\d+( \d+:\d+){2})"},
});

struct UnreadFormat {
  /// The first bytes of a binary format, or the pattern of a text format.
  std::string_view signature;
  std::string_view description;
  std::string_view help;
};

constexpr std::string_view convert_help = "save it as CSV, or give it in Python as a DataFrame";
constexpr std::string_view arrow_help =
    "save it as CSV, or give it in Python, which takes Arrow tables and Parquet files";
constexpr std::string_view decompress_help = "decompress it, or compress it with gzip";
constexpr std::string_view office_description = "a workbook, a Word document or an archive";
constexpr std::string_view office_help = "save it as CSV or as plain text, or unpack it";

constexpr auto binary_formats = std::to_array<UnreadFormat>({
    {"PAR1", "a Parquet file", arrow_help},
    {"ARROW1", "an Arrow or Feather file", arrow_help},
    {"PK\3\4", office_description, office_help},
    {"\xD0\xCF\x11\xE0", office_description, office_help},
    {"%PDF", "a PDF file", "extract its text"},
    {"BZh", "a bzip2 file", decompress_help},
    {"\xFD"
     "7zXZ",
     "an xz file", decompress_help},
    {"\x28\xB5\x2F\xFD", "a Zstandard file", decompress_help},
    {"\xAC\xED\0\5"sv, "a serialised Java object, such as MALLET's instances",
     "give the texts that were imported, with --text"},
    {"\x89HDF", "an HDF5 file", convert_help},
    {"\x93NUMPY", "a NumPy array", convert_help},
    {"\x80\4\x95", "a Python pickle", convert_help},
    {"\x80\5\x95", "a Python pickle", convert_help},
    {"X\n\0\0\0"sv, "an R data file", convert_help},
    {"RDX", "an R data file", convert_help},
    {"$FL2", "an SPSS file", convert_help},
    {"<stata_dta>", "a Stata file", convert_help},
    {"SQLite format 3", "an SQLite database", convert_help},
    {"MATLAB 5.0", "a MATLAB file", convert_help},
});

constexpr auto text_formats = std::to_array<UnreadFormat>({
    {R"((<[?!][^<]*)*<gexf)", "a GEXF file", "export the graph as GraphML"},
    {R"(<\?xml)", "an XML file", convert_help},
    {R"((\[\s*\{\s*"|\{\s*"[^"\n]*"\s*:))", "a JSON file",
     "save it as JSON Lines, with one object on each line and the extension .jsonl"},
    {R"((%[^\n]*\s+)*@relation\s)", "an ARFF file", convert_help},
    {R"((strict )?(di)?graph( \S+)?\s*\{)", "a Graphviz file", "convert it to GML, as gv2gml does"},
});

bool starts_with_pattern(std::string_view text, std::string_view pattern) {
  return std::regex_search(text.begin(), text.end(),
                           std::regex(pattern.begin(), pattern.end(), std::regex::icase),
                           std::regex_constants::match_continuous);
}

[[noreturn]] void fail_unread(const std::string& path, const UnreadFormat& format) {
  fail_in_file(path, 0, fmt::format("this is {}, which gtm does not read", format.description),
               format.help);
}

}  // namespace

std::string get_extension(const std::string& path) {
  std::filesystem::path name = folded(std::filesystem::path(path).filename().string());
  if (name.extension() == ".gz") name = name.stem();
  return name.extension().string();
}

FileFormat get_file_format(const std::string& path) {
  const std::string extension = get_extension(path);
  for (const ReadableFormat& readable : readable_formats) {
    if (!extension.empty() && std::ranges::count(readable.extensions, extension) > 0) {
      return readable.format;
    }
  }
  return FileFormat::Delimited;
}

std::string_view get_format_name(FileFormat format) {
  const auto* found = std::ranges::find(readable_formats, format, &ReadableFormat::format);
  return found != readable_formats.end() ? found->name : "delimited text";
}

void reject_binary_format(std::string_view first_bytes, const std::string& path) {
  for (const UnreadFormat& format : binary_formats) {
    if (!first_bytes.starts_with(format.signature)) continue;
    // A header could start with the same letters. The last line could be cut within a character.
    if (first_bytes.find('\0') != std::string_view::npos ||
        !is_text(first_bytes.substr(0, first_bytes.rfind('\n')))) {
      fail_unread(path, format);
    }
  }
}

void reject_text_format(std::string_view first_lines, const TableFile& file) {
  // std::regex recurses for each character.
  constexpr std::size_t max_bytes = 500;
  const std::string_view text = trimmed(first_lines.substr(0, max_bytes));
  for (const ReadableFormat& readable : readable_formats) {
    if (!starts_with_pattern(text, readable.pattern)) continue;
    fail_in_file(
        file.path, 0,
        fmt::format("this is in the format {}, and its extension does not say so", readable.name),
        fmt::format("rename it to end in {}", readable.extensions[0]));
  }
  for (const UnreadFormat& format : text_formats) {
    if (starts_with_pattern(text, format.signature)) fail_unread(file.path, format);
  }
  if (get_extension(file.path) == ".mallet" && file.has_header) {
    fail_in_file(file.path, 0,
                 "this is in MALLET's format: a name, a label and a text on each line",
                 fmt::format("use --text {0} --no-header {1} --columns {1}=1,3",
                             shell_word(file.table + "=" + file.path), file.table));
  }
}

}  // namespace gtm
