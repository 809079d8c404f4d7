// Formulas in the TeX that pdflatex, MathJax and KaTeX all read.
#include <fmt/format.h>

#include <map>

#include "compiler/syntax/errors.hpp"
#include "compiler/typeset/spell.hpp"

namespace gtm::typeset {
namespace {

using Kind = Math::Kind;

std::string command_for(const std::string& symbol) {
  static const std::map<std::string, std::string> commands = {
      {"×", "times"}, {"·", "bullet"}, {"∝", "propto"}, {"∼", "sim"},    {"≠", "ne"},
      {"≤", "le"},    {"≥", "ge"},     {"∈", "in"},     {"∉", "notin"},  {"∞", "infty"},
      {"∑", "sum"},   {"∏", "prod"},   {"∫", "int"},    {"∧", "wedge"},  {"∨", "vee"},
      {"¬", "neg"},   {"|", "mid"},    {"{", "lbrace"}, {"}", "rbrace"}, {"…", "dots"},
      {"⋯", "cdots"}, {"←", "gets"},   {"φ", "phi"},    {"[", "lbrack"}, {"]", "rbrack"},
  };
  if (symbol == "−") return "-";
  if (symbol == "⟮" || symbol == "⟯") return symbol == "⟮" ? "\\Biggl(" : "\\Biggr)";
  if (const auto found = commands.find(symbol); found != commands.end()) {
    return "\\" + found->second + " ";
  }
  if (symbol.size() > 1 && symbol.ends_with("′")) {
    return command_for(symbol.substr(0, symbol.size() - std::string_view("′").size())) + "'";
  }
  const std::optional<std::string> name = greek_name(symbol);
  return name ? "\\" + *name + " " : symbol;
}

std::string script(char mark, const Math& math) {
  return math.is_empty() ? "" : fmt::format("{}{{{}}}", mark, to_tex(math));
}

std::string joined(const Maths& parts, std::string_view separator) {
  std::string tex;
  for (const Math& part : parts) {
    tex += fmt::format("{}{}", &part == parts.data() ? "" : separator, to_tex(part));
  }
  return tex;
}

std::string fenced_tex(const Math& math) {
  const std::vector<std::string> brackets = characters(math.text);
  const bool is_bars = brackets[0] == "|";
  const bool grows = is_tall(math.parts[0]);
  const auto bracket = [](const std::string& b) {
    return b == "[" || b == "]" ? b : command_for(b);
  };
  return fmt::format("{}{}{}{}{}", grows ? "\\left" : "",
                     is_bars ? "\\lvert " : bracket(brackets[0]), to_tex(math.parts[0]),
                     grows ? "\\right" : "", is_bars ? "\\rvert " : bracket(brackets[1]));
}

}  // namespace

std::string to_tex(const Math& math) {
  switch (math.kind) {
    case Kind::Row: return joined(math.parts, "");
    case Kind::Bold:
      return fmt::format("\\{}{{{}}}", greek_name(math.text) ? "boldsymbol" : "mathbf",
                         command_for(math.text));
    case Kind::Word: return "\\text{" + escape_tex(math.text) + "}";
    case Kind::Sign:
      return math.text == "×" || math.text == "·" ? "{" + command_for(math.text) + "}"
                                                  : command_for(math.text);
    case Kind::Operator:
    case Kind::Relation: return " " + command_for(math.text) + (math.text.size() > 1 ? "" : " ");
    case Kind::Comma: return math.text;
    case Kind::Space:
    case Kind::Gap: return "\\,";
    case Kind::Scripts: {
      const std::string base = to_tex(math.parts[0]);
      return (base.ends_with('\'') ? "{" + base + "}" : base) + script('_', math.parts[1]) +
             script('^', math.parts[2]);
    }
    case Kind::Big:
      return command_for(math.text) + script('_', math.parts[0]) + script('^', math.parts[1]);
    case Kind::Fraction:
      return fmt::format("\\frac{{{}}}{{{}}}", to_tex(math.parts[0]), to_tex(math.parts[1]));
    case Kind::Fenced: return fenced_tex(math);
    case Kind::Stack: return "\\substack{" + joined(math.parts, " \\\\ {}") + "}";
    case Kind::Hat: return "\\hat{" + to_tex(math.parts[0]) + "}";
    default: return command_for(math.text);
  }
}

std::string to_tex_lines(const Math& math) {
  const Maths lines = break_typeset_lines(math);
  if (lines.size() == 1) return to_tex(lines[0]);
  return "\\begin{aligned}\n& " + joined(lines, " \\\\\n& \\quad {}") + "\n\\end{aligned}";
}

std::string escape_tex(std::string_view text) {
  static const std::map<std::string, std::string> commands = {
      {"\\", "textbackslash"}, {"^", "textasciicircum"}, {"~", "textasciitilde"},
      {"<", "textless"},       {">", "textgreater"},     {"|", "textbar"},
      {"`", "textasciigrave"}, {"\"", "textquotedbl"},
  };
  std::string tex;
  for (const std::string& character : characters(printable(text))) {
    if (const auto found = commands.find(character); found != commands.end()) {
      tex += "\\" + found->second + "{}";
    } else if (character.size() == 1) {
      const bool is_special = character.find_first_of("#$%&_{}") == 0;
      tex += is_special                            ? "\\" + character
             : character.find_first_of("[]-") == 0 ? "{" + character + "}"
                                                   : character;
    } else {
      const std::string command = command_for(character);
      tex += command != character ? "\\ensuremath{" + command + "}" : character;
    }
  }
  return tex;
}

}  // namespace gtm::typeset
