// A handout as one page that needs no script and no network.
#include <fmt/format.h>

#include "compiler/typeset/document.hpp"
#include "compiler/typeset/spell.hpp"

namespace gtm::typeset {
namespace {

constexpr std::string_view style = R"(
body { max-width: 52rem; margin: 2rem auto; padding: 0 1rem; color: #111; background: #fff;
       font: 1.05rem/1.5 Georgia, serif; }
math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math; font-size: 1.08em; }
mtd { padding: 0; }
.bold { font-weight: bold; }
summary { cursor: pointer; margin: 0.7rem 0; }
summary > * { display: inline; }
h2 { font-size: 1.3rem; }
h3 { font-size: 1.05rem; }
details details { margin-left: 0.2rem; padding-left: 0.8rem; border-left: 2px solid #dde3ea; }
.equation { width: fit-content; max-width: 100%; margin: 0.6rem auto; overflow-x: auto; }
.equation div { padding: 0.3rem 0.2rem; white-space: nowrap; }
.equation div + div { margin-left: 1.5em; }
.table { overflow-x: auto; }
table { border-collapse: collapse; margin: 0.6rem 0; }
th, td { padding: 0.2rem 0.7rem; text-align: left; vertical-align: baseline;
         border-bottom: 1px solid #ddd; }
.listing { padding: 0.6rem; background: #f5f6f8; overflow-x: auto; }
code { font-size: 0.88em; }
svg { display: block; margin: 1rem auto; max-width: 100%; height: auto; }
)";

std::string html(const Text& text) {
  std::string result;
  for (const Inline& run : text.runs) {
    result += run.kind == Inline::Kind::Formula ? to_mathml(run.math, false)
              : run.kind == Inline::Kind::Code  ? "<code>" + escape_html(run.text) + "</code>"
                                                : escape_html(run.text);
  }
  return result;
}

std::string each_in(std::string_view tag, const Texts& items) {
  std::string result;
  for (const Text& item : items) result += fmt::format("<{0}>{1}</{0}>", tag, html(item));
  return result;
}

std::string html(const Block& block, int depth) {
  std::string inside;
  switch (block.kind) {
    case Block::Kind::Section:
      for (const Block& inner : block.inner) inside += html(inner, depth + 1);
      if (depth == 0) return fmt::format("<h1>{}</h1>\n{}", html(block.text), inside);
      return fmt::format("<details{0}><summary><h{1}>{2}</h{1}></summary>\n{3}</details>\n",
                         block.is_detail ? "" : " open", depth + 1, html(block.text), inside);
    case Block::Kind::Paragraph: return "<p>" + html(block.text) + "</p>\n";
    case Block::Kind::Equation:
      for (const Math& line : break_typeset_lines(block.math)) {
        inside += "<div>" + to_mathml(line, true) + "</div>";
      }
      return "<div class=\"equation\">" + inside + "</div>\n";
    case Block::Kind::List: return "<ul>" + each_in("li", block.items) + "</ul>\n";
    case Block::Kind::Steps: return "<ol>" + each_in("li", block.items) + "</ol>\n";
    case Block::Kind::Table:
      for (const Texts& row : block.rows) inside += "<tr>" + each_in("td", row) + "</tr>\n";
      return fmt::format("<div class=\"table\"><table><tr>{}</tr>\n{}</table></div>\n",
                         each_in("th", block.items), inside);
    case Block::Kind::Listing:
      for (std::size_t i = 0; i < block.items.size(); ++i) {
        inside += fmt::format("<div style=\"margin-left: {}em\">{}</div>\n", 1.5 * block.depths[i],
                              html(block.items[i]));
      }
      return "<div class=\"listing\">" + inside + "</div>\n";
    default: return write_svg(block.diagram);
  }
}

}  // namespace

std::string write_html(const Block& document) {
  std::string title;
  for (const Inline& run : document.text.runs) title += escape_html(run.text);
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width\">\n"
      "<title>{}</title>\n<style>{}</style>\n{}</html>\n",
      title, style, html(document, 0));
}

}  // namespace gtm::typeset
