#include "compiler/syntax/recover.hpp"

#include <algorithm>

namespace gtm {
namespace {

/// The end of the line on which all brackets are closed, or a `}` that closes the enclosing body;
/// npos when the file ends with a body still open.
std::size_t end_of_statement(std::string_view text, std::size_t start) {
  int braces = 0;
  int brackets = 0;
  for (std::size_t at = start; at < text.size(); ++at) {
    switch (text[at]) {
      case '#': at = std::min(text.find('\n', at), text.size()) - 1; break;
      case '(':
      case '[': ++brackets; break;
      case ')':
      case ']': brackets = std::max(brackets - 1, 0); break;
      case '{': ++braces; break;
      case '}':
        if (braces-- == 0) return at;
        break;
      case '\n':
        if (braces == 0 && brackets == 0) return at + 1;
        break;
      default: break;
    }
  }
  return braces > 0 ? std::string_view::npos : text.size();
}

}  // namespace

std::size_t recover_from(const UserError& error, std::string_view text, std::size_t start,
                         Faults& faults) {
  start = std::min(text.find_first_not_of(" \t", start), text.size());
  const std::string_view statement = text.substr(start);
  const std::size_t end = end_of_statement(text, start);
  // Once braces do not pair up, it is anyone's guess where the next statement starts.
  const bool unpaired = end == std::string_view::npos || statement.starts_with('{') ||
                        statement.starts_with('}') || statement.starts_with("else");
  if (faults.empty() || !unpaired) faults.add(error);
  return unpaired || faults.full() ? text.size() : end;
}

}  // namespace gtm
