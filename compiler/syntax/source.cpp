#include "compiler/syntax/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

#include "compiler/syntax/errors.hpp"

namespace gtm {

std::string_view Span::text() const {
  return std::string_view(source->text).substr(begin, end - begin);
}

int Span::line() const {
  const auto before = std::string_view(source->text).substr(0, begin);
  return 1 + static_cast<int>(std::ranges::count(before, '\n'));
}

std::string Span::place() const { return fmt::format("{}:{}", source->name, line()); }

Source read_source(const std::string& path) {
  if (std::filesystem::is_directory(path)) fail_in_file(path, 0, "this is a folder, not a file");
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    fail_in_file(path, 0, "cannot open the file: " + std::generic_category().message(errno));
  }
  std::ostringstream text;
  text << file.rdbuf();
  return {path, text.str()};
}

}  // namespace gtm
