// What to say about a syntax error.
#pragma once

#include "compiler/syntax/source.hpp"

namespace gtm {

/// A syntax error, with advice when what stands there is a slip or a habit from another language.
[[noreturn]] void fail_expected(const Span& span, std::string_view expected);

}  // namespace gtm
