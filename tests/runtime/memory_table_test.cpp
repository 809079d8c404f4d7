// A table in memory is read as its CSV file is.
#include "runtime/data/memory_table.hpp"

#include <unistd.h>

#include <cmath>
#include <fstream>

#include "runtime/api/problem.hpp"
#include "tests/support/catch.hpp"

namespace gtm {
namespace {

using Form = TableFile::Form;
using Text = MemoryTable::Text;

TableFile in_memory(const std::string& name, Form form, std::vector<MemoryTable::Column> columns) {
  return {.table = name,
          .path = name,
          .form = form,
          .memory = std::make_shared<MemoryTable>(MemoryTable{std::move(columns)})};
}

Loaded load_lda(const std::vector<TableFile>& files, const Reading& reading = {}) {
  return load(read_model({"lda"}), files, reading);
}

}  // namespace

TEST_CASE("a table in memory gives the data of its CSV file") {
  const std::vector<double> docs = {1e9, 7, 7, 2.5, 8, 9};
  const std::vector<std::int32_t> words = {2, 0, -1, 3, 0, 2};
  const std::vector<double> counts = {2, 1, 4, 3, NAN, 1};
  const std::vector<std::int32_t> titles = {0, 0, 0, 1, -1, 2};
  const std::vector<MemoryTable::Column> columns = {
      {"Doc", docs},
      {"word", Text{words, {" cat", "unused", "cafe\u0301", "NA"}}},
      {"count", counts},
      {"title", Text{titles, {"A, B", "C", "out"}}}};
  const auto path =
      std::filesystem::temp_directory_path() / ("gtm-memory-" + std::to_string(getpid()));
  std::ofstream(path) << "Doc,word,count,title\n1000000000,caf\u00e9,2,\"A, B\"\n7,cat,1,\"A, B\"\n"
                         "7,,4,\"A, B\"\n2.5,NA,3,C\n8,cat,,\n9,caf\u00e9,1,out\n";
  const Reading reading{.missing = {"NA"}, .where = {"Doc.title!=out"}};
  const Dataset file =
      load_lda({{"tokens", path, Form::Counts}, {"Doc", path, Form::Labels}}, reading).data;
  std::filesystem::remove(path);
  const Dataset memory = load_lda({in_memory("tokens", Form::Counts, columns),
                                   in_memory("Doc", Form::Labels, columns)},
                                  reading)
                             .data;

  CHECK(memory.labels == file.labels);
  CHECK(memory.labels[1] == std::vector<std::string>{"1000000000", "7", "2.5", "8"});
  CHECK(memory.tables[0].columns[0].codes == file.tables[0].columns[0].codes);
  CHECK(memory.tables[0].columns[1].codes == std::vector{0, 0, 1});
  CHECK(memory.attributes.back().values == file.attributes.back().values);
  CHECK(memory.attributes.back().values == std::vector<std::string>{"A, B", "A, B", "C", ""});
}

TEST_CASE("a table in memory is checked") {
  const std::vector<std::int32_t> two = {0, 1};
  const std::vector<std::int32_t> one = {0};
  const auto is_refused_with = [&](const Text& words, const std::string& phrase) {
    try {
      load_lda(
          {in_memory("tokens", Form::Rows, {{"doc", Text{two, {"d", "e"}}}, {"word", words}})});
    } catch (const std::runtime_error& error) {
      return std::string(error.what()).find(phrase) != std::string::npos;
    }
    return false;
  };
  CHECK(!is_refused_with({two, {"'=a", "NA"}}, ""));
  CHECK(is_refused_with({two, {"a"}}, "names no value"));
  CHECK(is_refused_with({one, {"a"}}, "has 1 cell,"));
  CHECK(is_refused_with({two, {"a", "\xE9"}}, "not UTF-8"));
}

}  // namespace gtm
