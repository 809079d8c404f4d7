// Formulas in MathML Core, which browsers typeset with no script and no download.
#include <fmt/format.h>

#include <cctype>

#include "compiler/syntax/errors.hpp"
#include "compiler/typeset/spell.hpp"

namespace gtm::typeset {
namespace {

using Kind = Math::Kind;

std::string element(const Math& math, bool is_small);

std::string tag(std::string_view name, const std::string& inside,
                std::string_view attributes = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", name, attributes, inside);
}

std::string tight(const std::string& symbol, bool stretches = false) {
  return tag("mo", escape_html(symbol),
             fmt::format(R"( lspace="0" rspace="0" stretchy="{}")", stretches));
}

std::string with_scripts(const std::string& base, const Math& under, const Math& over,
                         bool are_limits) {
  if (under.is_empty() && over.is_empty()) return base;
  const char* low = are_limits ? "under" : "sub";
  const char* high = are_limits ? "over" : "sup";
  const std::string name =
      fmt::format("m{}{}", under.is_empty() ? "" : low, over.is_empty() ? "" : high);
  return tag(name, base + (under.is_empty() ? "" : element(under, true)) +
                       (over.is_empty() ? "" : element(over, true)));
}

std::string element(const Math& math, bool is_small) {
  const std::string text = escape_html(math.text);
  const auto part = [&](int i) { return element(math.parts[i], is_small); };
  std::string inside;
  switch (math.kind) {
    case Kind::Row:
      for (const Math& item : math.parts) inside += element(item, is_small);
      return tag("mrow", inside);
    case Kind::Letter: {
      const std::vector<std::string> marks = characters(math.text);
      // As in TeX, capital Greek is upright.
      const bool is_upright = std::isupper(greek_name(marks[0]).value_or(" ")[0]) != 0;
      inside =
          tag("mi", marks[0] == "φ" ? "ϕ" : marks[0], is_upright ? R"( mathvariant="normal")" : "");
      return marks.size() == 1
                 ? inside
                 : tag("mrow", inside + tag("mtext", math.text.substr(marks[0].size())));
    }
    case Kind::Bold: return tag("mtext", text == "φ" ? "ϕ" : text, R"( class="bold")");
    case Kind::Word:
      // Spaces at the ends of an element are otherwise dropped.
      for (const char c : text) inside += c == ' ' ? "&nbsp;" : std::string(1, c);
      return tag("mtext", inside);
    case Kind::Number: return tag("mn", text);
    case Kind::Sign:
      if (math.text == "·") return tight("•");
      if (math.text != "⟮" && math.text != "⟯") return tight(math.text);
      return tag("mo", math.text == "⟮" ? "(" : ")", R"( minsize="3em" maxsize="3em")");
    case Kind::Operator:
    case Kind::Relation:
      return is_small ? tight(math.text)
                      : tag("mo", text, R"( lspace="0.25em" rspace="0.25em" stretchy="false")");
    case Kind::Comma: return is_small ? tight(math.text) : tag("mo", text);
    case Kind::Space:
    case Kind::Gap: return R"(<mspace width="0.17em"></mspace>)";
    case Kind::Scripts: return with_scripts(part(0), math.parts[1], math.parts[2], false);
    case Kind::Big:
      return with_scripts(tag("mo", text, R"( rspace="0")"), math.parts[0], math.parts[1], true);
    case Kind::Fraction: return tag("mfrac", part(0) + part(1));
    case Kind::Fenced: {
      const std::vector<std::string> brackets = characters(math.text);
      const bool grows = is_tall(math.parts[0]);
      return tag("mrow", tight(brackets[0], grows) + part(0) + tight(brackets[1], grows));
    }
    case Kind::Stack:
      for (const Math& line : math.parts) inside += tag("mtr", tag("mtd", element(line, true)));
      return tag("mtable", inside);
    default: return tag("mover", part(0) + tight("ˆ"), R"( accent="true")");
  }
}

}  // namespace

std::string to_mathml(const Math& math, bool is_display) {
  return tag("math", element(math, false), is_display ? R"( displaystyle="true")" : "");
}

std::string escape_html(std::string_view text) {
  std::string html;
  for (const char c : printable(text)) {
    const bool is_special = std::string_view("&<>\"").find(c) != std::string_view::npos;
    html += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

}  // namespace gtm::typeset
