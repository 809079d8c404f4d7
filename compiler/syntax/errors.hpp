// The three kinds of error, and the wording that messages share.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/syntax/source.hpp"

namespace gtm {

/// A fault in the model or the data. The message is complete and ready to print.
struct UserError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A wrong call: an option that is missing, malformed or names nothing.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A fault in gtm itself.
struct InternalError : std::logic_error {
  using std::logic_error::logic_error;
};

/// Throws a UserError that shows the source line, a caret under `span`, and what would be valid.
[[noreturn]] void fail(const Span& span, std::string_view message, std::string_view help = {});

/// Throws a UserError about a line of a file, or about the whole file when `line` is 0.
[[noreturn]] void fail_in_file(std::string_view file, std::int64_t line, std::string_view message,
                               std::string_view help = {});

/// Throws a UsageError.
[[noreturn]] void fail_usage(std::string_view message, std::string_view help = {});

/// "did you mean `x`?" when one of `choices` is close to `name`, else "`intro` `a`, `b`".
std::string suggest(std::string_view name, const std::vector<std::string>& choices,
                    std::string_view intro);

/// `text` with control characters replaced, so that it cannot drive a terminal.
std::string printable(std::string_view text);

/// "1 row", "12,000 rows".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace gtm
