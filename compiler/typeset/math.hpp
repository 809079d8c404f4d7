// Mathematics as it is laid out on a page, whatever the format.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gtm::typeset {

struct Math;
using Maths = std::vector<Math>;

struct Math {
  enum class Kind : std::uint8_t {
    Row,       ///< Its parts side by side; with none, it is nothing.
    Letter,    ///< One italic letter, Latin or Greek.
    Bold,      ///< A letter that stands for all of its instances.
    Word,      ///< Upright text, which may be a user's.
    Number,    ///< Digits.
    Sign,      ///< A symbol with no space around it.
    Operator,  ///< A binary operator.
    Relation,  ///< A symbol such as = or ∝.
    Comma,     ///< Punctuation, with space after it.
    Space,     ///< A thin space.
    Gap,       ///< The space between two factors, which is × where a line breaks.
    Scripts,   ///< Parts: a base, its subscript and its superscript.
    Big,       ///< ∑, ∏ or ∫. Parts: what is under it and what is over it.
    Fraction,  ///< Parts: the numerator and the denominator.
    Fenced,    ///< Its part between the two brackets of its text.
    Stack,     ///< Its parts one above another, under a Big.
    Hat,       ///< Its part, estimated.
  };
  Kind kind = Kind::Row;
  std::string text;
  Maths parts;

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool is_empty() const { return is(Kind::Row) && parts.empty(); }
  /// The parts of a row; anything else is a row of one.
  [[nodiscard]] Maths items() const { return is(Kind::Row) ? parts : Maths{*this}; }
  bool operator==(const Math&) const = default;
};

Math letter(std::string text);
Math word(std::string text);
Math sign(std::string text);
Math binary(std::string text);
Math relation(std::string text);
Math comma(std::string text = ",");
Math space();
Math gap();
/// To six figures, with a power of ten where it is very large or small.
Math numeral(double value);
/// e to this power, to four figures, even where a double could not hold it.
Math numeral_of_log(double log_value);

Math row(const Maths& parts);
/// The parts that are not empty, with `separator` between them.
Math join(const Maths& parts, const Math& separator = comma());
/// Adds to the scripts that `base` has already.
Math scripts(const Math& base, const Math& under, const Math& over = {});
Math big(std::string text, const Math& under, const Math& over = {});
Math fraction(const Math& numerator, const Math& denominator);
Math fenced(const Math& inside, std::string brackets = "()");
/// In brackets, unless it reads as one symbol.
Math enclosed(const Math& math);
Math power(const Math& base, const Math& exponent);
/// f(x).
Math call(const Math& function, const Math& arguments);

/// A formula as lines that `measure` finds no wider than `width`, where it can be broken.
Maths break_lines(const Math& math, double width,
                  const std::function<double(const Math&)>& measure);
/// The same for a page of typeset mathematics.
Maths break_typeset_lines(const Math& math);
/// Whether brackets around it must grow.
bool is_tall(const Math& math);
/// An estimate, in ems.
double typeset_width(const Math& math);

/// The Greek letter that is called `name`, such as "alpha".
std::optional<std::string> greek_letter(std::string_view name);
std::optional<std::string> greek_name(std::string_view letter);

/// The characters of UTF-8 text.
std::vector<std::string> characters(std::string_view text);
/// The columns of a terminal that text takes.
int text_width(std::string_view text);

}  // namespace gtm::typeset
