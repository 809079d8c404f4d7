// A handout in Markdown with TeX between dollars, as GitHub and Jupyter show it.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "compiler/syntax/errors.hpp"
#include "compiler/typeset/document.hpp"
#include "compiler/typeset/spell.hpp"

namespace gtm::typeset {
namespace {

/// Markdown takes the backslash from `\,` before the mathematics is read.
std::string guarded(const std::string& tex) {
  return boost::replace_all_copy(tex, "\\,", "\\thinspace ");
}

std::string escape(const std::string& text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (std::string_view("\\`*_[]<>|$#&~!").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

bool has_odd_words(const Math& math) {
  const bool is_odd = math.is(Math::Kind::Word) && escape_tex(math.text) != math.text;
  return is_odd || std::ranges::any_of(math.parts, has_odd_words);
}

std::string markdown(const Text& text) {
  std::string result;
  for (const Inline& run : text.runs) {
    if (run.kind == Inline::Kind::Plain) {
      result += escape(run.text);
    } else if (run.kind == Inline::Kind::Code) {
      result += run.text.find_first_of("`|") == std::string::npos ? "`" + printable(run.text) + "`"
                                                                  : escape(run.text);
    } else if (has_odd_words(run.math)) {
      // Viewers differ on TeX's escapes inside \text, and a dollar would end the formula.
      result += escape(to_plain(run.math));
    } else {
      const std::string tex = guarded(to_tex(run.math));
      result += "$" + tex.substr(0, tex.find_last_not_of(' ') + 1) + "$";
    }
  }
  return result;
}

std::string table_row(const Texts& cells) {
  std::string row = "|";
  for (const Text& cell : cells) row += " " + markdown(cell) + " |";
  return row + "\n";
}

std::string markdown(const Block& block, int depth) {
  std::string text;
  switch (block.kind) {
    case Block::Kind::Section:
      text = fmt::format("{} {}\n", std::string(depth + 1, '#'), markdown(block.text));
      for (const Block& inner : block.inner) text += "\n" + markdown(inner, depth + 1);
      return text;
    case Block::Kind::Paragraph: return markdown(block.text) + "\n";
    case Block::Kind::Equation: return "$$\n" + guarded(to_tex_lines(block.math)) + "\n$$\n";
    case Block::Kind::Plates: return "```mermaid\n" + write_mermaid(block.diagram) + "```\n";
    case Block::Kind::Table:
      text = table_row(block.items) + table_row(Texts(block.items.size(), "---"));
      for (const Texts& row : block.rows) text += table_row(row);
      return text;
    default:
      for (std::size_t i = 0; i < block.items.size(); ++i) {
        text += fmt::format("{:{}}{} {}\n", "", block.depths.empty() ? 0 : 2 * block.depths[i],
                            block.kind == Block::Kind::Steps ? fmt::format("{}.", i + 1) : "-",
                            markdown(block.items[i]));
      }
      return text;
  }
}

}  // namespace

std::string write_markdown(const Block& document) { return markdown(document, 0); }

}  // namespace gtm::typeset
