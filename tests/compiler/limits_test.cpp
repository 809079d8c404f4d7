// Each limit on the text of a model, at its edge and just beyond.
#include <fmt/core.h>

#include "compiler/analyse/analyse.hpp"
#include "compiler/analyse/checker.hpp"
#include "compiler/syntax/errors.hpp"
#include "compiler/syntax/parse.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {
namespace {

/// A whole model, of two statements and two names.
constexpr std::string_view smallest = "plate Side = 2\nside ~ Uniform(Side)\n";

std::string error_of(const std::string& addition) {
  try {
    analyse(parse({"limit.gtm", std::string(smallest) + addition}), {}, read_source);
  } catch (const UserError& error) {
    return error.what();
  }
  return {};
}

/// `count` copies of `text`, each with its own number in place of `{}`.
std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += fmt::format(fmt::runtime(text), i);
  return result;
}

void check_limit(int limit, std::string_view message,
                 const std::function<std::string(int)>& addition_of_size) {
  CHECK(error_of(addition_of_size(limit)).empty());
  CHECK(error_of(addition_of_size(limit + 1)).find(message) != std::string::npos);
}

TEST_CASE("nesting has a limit") {
  check_limit(max_nesting, "levels deep",
              [](int n) { return "let a = " + repeated("(", n) + "1" + repeated(")", n); });
  check_limit(max_nesting, "levels deep",
              [](int n) { return repeated("for i{} in Side {{\n", n) + repeated("}}\n", n); });
  check_limit(max_operator_depth, "operations deep",
              [](int n) { return "let a = 1" + repeated(" + 1", n); });
}

TEST_CASE("size has a limit", "[slow]") {
  check_limit(max_file_bytes, "has at most",
              [](int n) { return std::string(n - smallest.size(), '#'); });
  check_limit(max_statements, "statements", [](int n) { return repeated("let a{} = 1\n", n - 2); });
  check_limit(max_names, "names",
              [](int n) { return "plate Last" + repeated(", P{}", n - 3) + " = 2"; });
  check_limit(max_items, "columns",
              [](int n) { return "data rows(" + repeated("c{}: int, ", n) + ")"; });
  check_limit(max_name_bytes, "longer than",
              [](int n) { return "let " + std::string(n, 'a') + " = 1"; });
  // A minus sign is two parts, and `not` is one.
  check_limit(max_expression_size, "parts", [](int n) {
    std::string lines = n % 2 == 0 ? "let a0 = not true\n" : "let a0 = true\n";
    for (int i = 0; i < (n - 1) / 2; ++i) lines += fmt::format("let a{} = -a{}\n", i + 1, i);
    return lines;
  });
}

}  // namespace
}  // namespace gtm::test
