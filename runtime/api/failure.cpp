#include "runtime/api/failure.hpp"

#include <sstream>
#include <system_error>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

Failure printable_failure(Failure::Kind kind, const std::string& message) {
  // A message may quote a file's name, or anything else of the user's.
  std::string text;
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) text += printable(line) + "\n";
  if (!text.empty()) text.pop_back();
  return {kind, text};
}

}  // namespace

Failure describe_failure(const std::exception_ptr& thrown) {
  using enum Failure::Kind;
  try {
    std::rethrow_exception(thrown);
  } catch (const UsageError& error) {
    return printable_failure(WrongCall, error.what());
  } catch (const UserError& error) {
    return printable_failure(Fault, error.what());
  } catch (const std::bad_alloc&) {
    return {Fault, "error: out of memory"};
  } catch (const std::system_error& error) {
    return printable_failure(Fault, std::string("error: ") + error.what());
  } catch (const std::exception& error) {
    return printable_failure(
        Internal, std::string("internal error, which is a fault in gtm: ") + error.what());
  }
}

}  // namespace gtm
