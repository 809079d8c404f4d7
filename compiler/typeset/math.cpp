#include "compiler/typeset/math.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace gtm::typeset {
namespace {

using Kind = Math::Kind;

constexpr std::array<std::pair<std::string_view, std::string_view>, 33> greek = {{
    {"alpha", "α"},  {"beta", "β"},   {"gamma", "γ"}, {"delta", "δ"},   {"epsilon", "ε"},
    {"zeta", "ζ"},   {"eta", "η"},    {"theta", "θ"}, {"iota", "ι"},    {"kappa", "κ"},
    {"lambda", "λ"}, {"mu", "μ"},     {"nu", "ν"},    {"xi", "ξ"},      {"pi", "π"},
    {"rho", "ρ"},    {"sigma", "σ"},  {"tau", "τ"},   {"upsilon", "υ"}, {"phi", "φ"},
    {"chi", "χ"},    {"psi", "ψ"},    {"omega", "ω"}, {"Gamma", "Γ"},   {"Delta", "Δ"},
    {"Theta", "Θ"},  {"Lambda", "Λ"}, {"Xi", "Ξ"},    {"Pi", "Π"},      {"Sigma", "Σ"},
    {"Phi", "Φ"},    {"Psi", "Ψ"},    {"Omega", "Ω"},
}};

Math scientific(const std::string& mantissa, long exponent) {
  const Math ten = scripts({Kind::Number, "10"}, {}, numeral(static_cast<double>(exponent)));
  return mantissa == "1" ? ten : row({{Kind::Number, mantissa}, sign("×"), ten});
}

}  // namespace

Math letter(std::string text) { return {Kind::Letter, std::move(text)}; }
Math word(std::string text) { return {Kind::Word, std::move(text)}; }
Math sign(std::string text) { return {Kind::Sign, std::move(text)}; }
Math binary(std::string text) { return {Kind::Operator, std::move(text)}; }
Math relation(std::string text) { return {Kind::Relation, std::move(text)}; }
Math comma(std::string text) { return {Kind::Comma, std::move(text)}; }
Math space() { return {Kind::Space}; }
Math gap() { return {Kind::Gap}; }

Math numeral(double value) {
  if (value < 0) return row({sign("−"), numeral(-value)});
  if (std::isinf(value)) return sign("∞");
  const bool is_count = value == std::floor(value) && value < 1e15;
  const std::string digits = fmt::format("{:.{}g}", std::abs(value), is_count ? 15 : 6);
  const std::size_t e = digits.find('e');
  if (e == std::string::npos) return {Kind::Number, digits};
  return scientific(digits.substr(0, e), std::stol(digits.substr(e + 1)));
}

Math numeral_of_log(double log_value) {
  const double tens = log_value / std::numbers::ln10;
  if (!std::isfinite(tens)) return numeral(std::exp(log_value));
  if (tens >= -4 && tens < 3.999) return {Kind::Number, fmt::format("{:.4g}", std::exp(log_value))};
  const double exponent = std::floor(tens);
  return scientific(fmt::format("{:.4g}", std::pow(10, tens - exponent)), std::lround(exponent));
}

Math row(const Maths& parts) {
  Math result;
  for (const Math& part : parts) std::ranges::copy(part.items(), std::back_inserter(result.parts));
  return result.parts.size() == 1 ? result.parts[0] : result;
}

Math join(const Maths& parts, const Math& separator) {
  Maths joined;
  for (const Math& part : parts) {
    if (part.is_empty()) continue;
    if (!joined.empty()) joined.push_back(separator);
    joined.push_back(part);
  }
  return row(joined);
}

Math scripts(const Math& base, const Math& under, const Math& over) {
  if (under.is_empty() && over.is_empty()) return base;
  if (!base.is(Kind::Scripts)) return {Kind::Scripts, {}, {base, under, over}};
  return scripts(base.parts[0], join({base.parts[1], under}), join({base.parts[2], over}));
}

Math big(std::string text, const Math& under, const Math& over) {
  return {Kind::Big, std::move(text), {under, over}};
}

Math fraction(const Math& numerator, const Math& denominator) {
  return {Kind::Fraction, {}, {numerator, denominator}};
}

Math fenced(const Math& inside, std::string brackets) {
  return {Kind::Fenced, std::move(brackets), {inside}};
}

Math enclosed(const Math& math) {
  return math.is(Kind::Row) || math.is(Kind::Fraction) ? fenced(math) : math;
}

Math power(const Math& base, const Math& exponent) {
  const bool has_one = base.is(Kind::Scripts) && !base.parts[2].is_empty();
  const bool is_call = base.is(Kind::Row) && base.parts.size() == 2 &&
                       base.parts[1].is(Kind::Fenced) && !base.parts[0].is(Kind::Sign);
  return scripts(has_one ? fenced(base) : is_call ? base : enclosed(base), {}, exponent);
}

Math call(const Math& function, const Math& arguments) {
  return row({function, fenced(arguments)});
}

std::optional<std::string> greek_letter(std::string_view name) {
  for (const auto& [its_name, its_letter] : greek) {
    if (its_name == name) return std::string(its_letter);
  }
  return std::nullopt;
}

std::optional<std::string> greek_name(std::string_view letter) {
  for (const auto& [its_name, its_letter] : greek) {
    if (its_letter == letter) return std::string(its_name);
  }
  return std::nullopt;
}

std::vector<std::string> characters(std::string_view text) {
  std::vector<std::string> found;
  for (const char byte : text) {
    if (found.empty() || (byte & 0xC0) != 0x80) found.emplace_back();
    found.back() += byte;
  }
  return found;
}

int text_width(std::string_view text) {
  // fmt knows the wide characters, and shows it only by how it pads.
  const std::size_t field = 2 * text.size() + 1;
  const std::size_t padding = fmt::formatted_size("{:<{}}", text, field) - text.size();
  return static_cast<int>(field - padding - std::ranges::count(characters(text), "\u0302"));
}

}  // namespace gtm::typeset
