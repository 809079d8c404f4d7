// Lets parsing go on past a syntax error.
#pragma once

#include "compiler/syntax/faults.hpp"

namespace gtm {

/// Records the syntax error in the statement that starts at `start`, unless an earlier error may
/// have caused it. Gives the offset past that statement and its body, where parsing goes on.
std::size_t recover_from(const UserError& error, std::string_view text, std::size_t start,
                         Faults& faults);

}  // namespace gtm
