// Adding a case means adding a model, and beside it the text that gtm should print.
#include <algorithm>

#include "runtime/api/gtm.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {
namespace {

namespace fs = std::filesystem;

/// Moves to the folder, so that messages name files as they would for a user who is in it.
std::vector<fs::path> enter(const std::string& folder, const std::string& extension) {
  fs::current_path(fs::path(GTM_TESTS) / folder);
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(".")) {
    if (entry.path().extension() == extension) files.push_back(entry.path().filename());
  }
  REQUIRE_FALSE(files.empty());
  return files;
}

TEST_CASE("each bad model gets its message") {
  for (fs::path model : enter("bad_models", ".gtm")) {
    std::string message = "no error";
    try {
      check({model.string()});
    } catch (const UserError& error) {
      message = error.what();
    }
    CHECK(message + "\n" == read_source(model.replace_extension(".txt")).text);
  }
}

TEST_CASE("shipped models derive their known conditionals") {
  for (const fs::path& expected : enter("conditionals", ".txt")) {
    CHECK(compile({expected.stem().string()}, Stage::Conditionals) == read_source(expected).text);
  }
}

}  // namespace
}  // namespace gtm::test
