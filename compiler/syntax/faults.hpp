// Several errors in one message.
#pragma once

#include <functional>

#include "compiler/syntax/errors.hpp"

namespace gtm {

/// More than this would scroll the first one, which matters most, out of sight.
constexpr int max_faults = 20;

/// Collects errors, so that one pass can report several.
class Faults {
 public:
  void add(const UserError& error);
  /// Runs `step`, and keeps the UserError that it throws. Tells whether it threw none.
  bool attempt(const std::function<void()>& step);
  /// Throws all the errors as one, if there are any.
  void raise() const;

  [[nodiscard]] bool empty() const { return messages_.empty(); }
  [[nodiscard]] bool full() const { return std::ssize(messages_) >= max_faults; }

 private:
  std::vector<std::string> messages_;
};

/// Help for `fail`, followed by a line that gives the reason for the rule.
std::string with_note(std::string_view help, std::string_view note);

}  // namespace gtm
