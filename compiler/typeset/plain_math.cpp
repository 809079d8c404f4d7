// Formulas for a terminal.
#include <algorithm>

#include "compiler/typeset/spell.hpp"

namespace gtm::typeset {
namespace {

using Kind = Math::Kind;

/// Within scripts, operators lose their spaces.
std::string spell(const Math& math, bool is_tight);

std::string superscript(const Math& math) {
  static const std::vector<std::string> level =
      characters("0123456789+−()abcdefghijklmnoprstuvwxyz");
  static const std::vector<std::string> raised =
      characters("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ");
  std::string text;
  for (const std::string& character : characters(spell(math, true))) {
    const auto found = std::ranges::find(level, character);
    if (found == level.end()) return "^" + spell(enclosed(math), false);
    text += raised[found - level.begin()];
  }
  return text;
}

bool has_spaced_operator(const Math& math) {
  return std::ranges::any_of(math.items(), [](const Math& item) {
    return item.is(Kind::Operator) || item.is(Kind::Gap) || item.is(Kind::Space) ||
           item.is(Kind::Fraction);
  });
}

std::string spell_scripts(const Math& math, bool is_tight) {
  const std::string base = spell(math.parts[0], is_tight);
  std::string under = math.parts[1].is_empty() ? "" : "[" + spell(math.parts[1], true) + "]";
  if (math.parts[1].is(Kind::Number) && under.size() == 3) {
    under = characters("₀₁₂₃₄₅₆₇₈₉")[under[1] - '0'];
  }
  const std::string over = superscript(math.parts[2]);
  // "Without this one" belongs to the name; a power applies to the whole.
  return over.starts_with("⁻") ? base + over + under : base + under + over;
}

std::string spell(const Math& math, bool is_tight) {
  std::string text;
  switch (math.kind) {
    case Kind::Row:
      for (const Math& item : math.parts) text += spell(item, is_tight);
      return text;
    case Kind::Stack: return spell(join(math.parts), is_tight);
    case Kind::Operator:
    case Kind::Relation: return is_tight ? math.text : " " + math.text + " ";
    case Kind::Comma: return is_tight ? math.text : math.text + " ";
    case Kind::Space:
    case Kind::Gap: return " ";
    case Kind::Scripts: return spell_scripts(math, is_tight);
    case Kind::Big:
      if (math.parts[0].is_empty()) return math.text;
      return math.text + "[" + spell(math.parts[0], false) +
             (math.parts[1].is_empty() ? "" : " … " + spell(math.parts[1], false)) + "]";
    case Kind::Fraction: {
      const auto side = [&](const Math& part) {
        return spell(has_spaced_operator(part) ? fenced(part) : part, is_tight);
      };
      const bool is_short = !math.parts[0].is(Kind::Row) && !math.parts[1].is(Kind::Row);
      return side(math.parts[0]) + (is_tight || is_short ? "/" : " / ") + side(math.parts[1]);
    }
    case Kind::Fenced: {
      const std::vector<std::string> brackets = characters(math.text);
      return brackets[0] + spell(math.parts[0], is_tight) + brackets[1];
    }
    case Kind::Sign: return math.text == "⟮" ? "(" : math.text == "⟯" ? ")" : math.text;
    case Kind::Hat: return spell(math.parts[0], is_tight) + "\u0302";
    default: return math.text;
  }
}

/// Lines of equal width, one of which is level with the text around them.
struct Box {
  std::vector<std::string> lines = {""};
  int baseline = 0;

  [[nodiscard]] int width() const { return text_width(lines[0]); }
  [[nodiscard]] int height() const { return static_cast<int>(lines.size()); }
};

Box beside(const Box& left, const Box& right) {
  const int above = std::max(left.baseline, right.baseline);
  const int below = std::max(left.height() - left.baseline, right.height() - right.baseline);
  Box box{std::vector<std::string>(above + below), above};
  for (const Box* side : {&left, &right}) {
    for (int line = 0; line < box.height(); ++line) {
      const int own = line - above + side->baseline;
      box.lines[line] +=
          own >= 0 && own < side->height() ? side->lines[own] : std::string(side->width(), ' ');
    }
  }
  return box;
}

/// Centred, with the baseline of box number `level`.
Box stacked(const std::vector<Box>& boxes, std::size_t level) {
  const int width = std::ranges::max(boxes, {}, &Box::width).width();
  Box box{{}, 0};
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (i == level) box.baseline = box.height() + boxes[i].baseline;
    const int spare = width - boxes[i].width();
    for (const std::string& line : boxes[i].lines) {
      box.lines.push_back(std::string(spare / 2, ' ') + line + std::string(spare - spare / 2, ' '));
    }
  }
  return box;
}

Box tall_bracket(const std::string& bracket, const Box& inside) {
  if (inside.height() == 1) return {{bracket}};
  const std::vector<std::string> pieces = characters(bracket == "("   ? "⎛⎜⎝"
                                                     : bracket == ")" ? "⎞⎟⎠"
                                                     : bracket == "[" ? "⎡⎢⎣"
                                                     : bracket == "]" ? "⎤⎥⎦"
                                                                      : "│││");
  Box box{std::vector(inside.lines.size(), pieces[1]), inside.baseline};
  box.lines.front() = pieces[0];
  box.lines.back() = pieces[2];
  return box;
}

Box build(const Math& math) {
  if (math.is(Kind::Row)) {
    Box box;
    for (const Math& item : math.parts) box = beside(box, build(item));
    return box;
  }
  if (math.is(Kind::Fraction) && !math.parts[1].is(Kind::Number)) {
    const Box top = build(math.parts[0]);
    const Box bottom = build(math.parts[1]);
    Box bar;
    for (int i = std::max(top.width(), bottom.width()); i > 0; --i) bar.lines[0] += "─";
    return stacked({top, bar, bottom}, 1);
  }
  if (math.is(Kind::Big) && !math.parts[0].is_empty()) {
    std::vector<Box> boxes;
    if (!math.parts[1].is_empty()) boxes.push_back({{spell(math.parts[1], true)}});
    const std::size_t level = boxes.size();
    boxes.push_back({{math.text}});
    for (const Math& line :
         math.parts[0].is(Kind::Stack) ? math.parts[0].parts : Maths{math.parts[0]}) {
      boxes.push_back({{spell(line, true)}});
    }
    return stacked(boxes, level);
  }
  if (math.is(Kind::Fenced)) {
    const Box inside = build(math.parts[0]);
    const std::vector<std::string> brackets = characters(math.text);
    return beside(beside(tall_bracket(brackets[0], inside), inside),
                  tall_bracket(brackets[1], inside));
  }
  if (math.is(Kind::Scripts) && math.parts[0].is(Kind::Fenced)) {
    const Box base = build(math.parts[0]);
    if (base.height() > 1) {
      Box exponent{{spell(math.parts[2], false)}};
      exponent.lines.resize(base.baseline + 1, std::string(exponent.width(), ' '));
      exponent.baseline = base.baseline;
      return beside(base, exponent);
    }
  }
  return {{spell(math, false)}};
}

}  // namespace

std::string to_plain(const Math& math) { return spell(math, false); }

std::vector<std::string> to_plain_lines(const Math& math) { return build(math).lines; }

}  // namespace gtm::typeset
