// What a front tells the user when a call throws.
#pragma once

#include <cstdint>
#include <exception>
#include <string>

namespace gtm {

struct Failure {
  /// The values are the command's exit statuses.
  enum class Kind : std::uint8_t { Fault = 1, WrongCall, Internal };
  Kind kind = Kind::Internal;
  /// Safe to print on a terminal. It does not end in a line break.
  std::string message;
};

/// Anything but a std::exception is thrown on.
Failure describe_failure(const std::exception_ptr& thrown);

}  // namespace gtm
