// A libFuzzer target, which scripts/fuzz builds: any text must give a model or a UserError.
#include <algorithm>
#include <cstdint>

#include "compiler/analyse/analyse.hpp"
#include "compiler/syntax/errors.hpp"
#include "compiler/syntax/parse.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // What follows a form feed is the file that `use` reads, so that no input reaches the disk.
  const std::string input(data, data + size);
  const std::size_t split = std::min(input.find('\f'), size);
  const auto read_used = [&](const std::string& name) {
    if (split == size) gtm::fail_in_file(name, 0, "there is no such file");
    return gtm::Source{name, input.substr(split + 1)};
  };
  try {
    gtm::analyse(gtm::parse({"fuzz.gtm", input.substr(0, split)}), {}, read_used);
  } catch (const gtm::UserError&) {
    return 0;
  }
  return 0;
}
