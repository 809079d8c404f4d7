#include "compiler/syntax/faults.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace gtm {

void Faults::add(const UserError& error) {
  if (full() || std::ranges::find(messages_, error.what()) != messages_.end()) return;
  messages_.emplace_back(error.what());
}

bool Faults::attempt(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const UserError& error) {
    add(error);
    return false;
  }
}

void Faults::raise() const {
  if (empty()) return;
  throw UserError(
      fmt::format("{}{}", fmt::join(messages_, "\n\n"),
                  full() ? fmt::format("\n\nstopped after {} errors", max_faults) : ""));
}

std::string with_note(std::string_view help, std::string_view note) {
  return fmt::format("{}\n  note: {}", help, note);
}

}  // namespace gtm
