// Where a long formula breaks.
#include <algorithm>

#include "compiler/typeset/math.hpp"

namespace gtm::typeset {
namespace {

using Kind = Math::Kind;
using Measure = std::function<double(const Math&)>;

/// The lower, the better a place to break before.
int rank_of_break(const Math& item, const Math& previous) {
  if (previous.is(Kind::Comma)) return 0;
  if (item.is(Kind::Relation)) return 1;
  if (item == binary("×")) return 2;
  if (item.is(Kind::Gap) || item == binary("/")) return 3;
  return item.is(Kind::Operator) ? 4 : 5;
}
constexpr int no_break = 5;

Maths factors_of(const Math& math) {
  Maths factors(1);
  for (const Math& item : math.items()) {
    if (item.is(Kind::Gap)) {
      factors.emplace_back();
    } else {
      factors.back() = row({factors.back(), item});
    }
  }
  return factors;
}

/// A fraction of products as a product of fractions.
Math opened_fraction(const Math& math) {
  const Maths tops = factors_of(math.parts[0]);
  const Maths bottoms = factors_of(math.parts[1]);
  if (tops.size() == 1 && bottoms.size() == 1) {
    return row({enclosed(tops[0]), binary("/"), enclosed(bottoms[0])});
  }
  const auto bare = [](const Math& side) {
    return side.is(Kind::Fenced) && side.text == "()" ? side.parts[0] : side;
  };
  Maths parts(std::max(tops.size(), bottoms.size()));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    // Counting from the end leaves the spare factors first, where no ∏ can seem to reach them.
    const Math top = i < tops.size() ? tops[tops.size() - 1 - i] : numeral(1);
    parts[parts.size() - 1 - i] =
        i < bottoms.size() ? fraction(bare(top), bare(bottoms[bottoms.size() - 1 - i])) : top;
  }
  return join(parts, binary("×"));
}

/// The same as a row that can be broken; empty for what cannot be opened.
Math opened(const Math& math) {
  if (math.is(Kind::Fenced)) {
    const std::vector<std::string> brackets = characters(math.text);
    const bool is_round = math.text == "()" && is_tall(math.parts[0]);
    return row(
        {sign(is_round ? "⟮" : brackets[0]), math.parts[0], sign(is_round ? "⟯" : brackets[1])});
  }
  if (math.is(Kind::Fraction)) return opened_fraction(math);
  if (!math.is(Kind::Scripts) || !math.parts[0].is(Kind::Fenced)) return {};
  Math open = opened(math.parts[0]);
  open.parts.back() = scripts(open.parts.back(), math.parts[1], math.parts[2]);
  return open;
}

void add_pieces(Maths items, double width, const Measure& measure, Maths& pieces) {
  if (measure(row(items)) <= width) return pieces.push_back(row(items));
  int best = no_break;
  for (std::size_t i = 1; i < items.size(); ++i) {
    best = std::min(best, rank_of_break(items[i], items[i - 1]));
  }
  if (best < no_break) {
    auto start = items.begin();
    for (auto at = start + 1; at != items.end(); ++at) {
      if (rank_of_break(*at, *(at - 1)) != best) continue;
      add_pieces({start, at}, width, measure, pieces);
      start = at;
    }
    return add_pieces({start, items.end()}, width, measure, pieces);
  }
  Math& widest = *std::ranges::max_element(items, {}, measure);
  const Math open = opened(widest);
  if (open.is_empty()) return pieces.push_back(row(items));
  const bool is_under_big = &widest != items.data() && (&widest - 1)->is(Kind::Space);
  widest = widest.is(Kind::Fraction) && is_under_big ? opened(fenced(open)) : open;
  add_pieces(row(items).items(), width, measure, pieces);
}

double ems(const Math& math, bool is_small) {
  constexpr double script_scale = 0.72;
  const auto part = [&](int i) { return ems(math.parts[i], is_small); };
  const auto script = [&](int i) { return script_scale * ems(math.parts[i], true); };
  double total = 0;
  switch (math.kind) {
    case Kind::Row:
      for (const Math& item : math.parts) total += ems(item, is_small);
      return total;
    case Kind::Stack:
      for (const Math& item : math.parts) total = std::max(total, ems(item, is_small));
      return total;
    case Kind::Operator:
    case Kind::Relation: return is_small ? 0.8 : 1.3;
    case Kind::Comma: return is_small ? 0.3 : 0.45;
    case Kind::Space:
    case Kind::Gap: return 0.2;
    case Kind::Scripts: return part(0) + std::max(script(1), script(2));
    case Kind::Big: return std::max({1.4, script(0), script(1)}) + 0.2;
    case Kind::Fraction: return std::max(part(0), part(1)) + 0.3;
    case Kind::Fenced: return part(0) + 1;
    case Kind::Hat: return part(0);
    default: return 0.56 * text_width(math.text);
  }
}

}  // namespace

Maths break_lines(const Math& math, double width, const Measure& measure) {
  Maths pieces;
  add_pieces(math.items(), width, measure, pieces);
  Maths lines;
  for (const Math& piece : pieces) {
    if (!lines.empty() && measure(row({lines.back(), piece})) <= width) {
      lines.back() = row({lines.back(), piece});
      continue;
    }
    Maths items = piece.items();
    if (!items.empty() && items[0].is(Kind::Gap)) items[0] = binary("×");
    lines.push_back(row(items));
  }
  return lines;
}

Maths break_typeset_lines(const Math& math) {
  constexpr double line_ems = 42;
  return break_lines(math, line_ems, typeset_width);
}

bool is_tall(const Math& math) {
  if (math.is(Kind::Fraction) || math.is(Kind::Big)) return true;
  return math.is(Kind::Scripts) ? is_tall(math.parts[0]) : std::ranges::any_of(math.parts, is_tall);
}

double typeset_width(const Math& math) { return ems(math, false); }

}  // namespace gtm::typeset
