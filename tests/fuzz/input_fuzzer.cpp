// Loads arbitrary bytes in each input format. Any outcome but data or a clear error is a fault.
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>

#include "compiler/plan/process_memory.hpp"
#include "runtime/api/problem.hpp"

namespace {

using Form = gtm::TableFile::Form;

struct Reader {
  const char* extension;
  Form form = Form::Rows;
  bool has_header = true;
};

/// The first byte of an input chooses one. scripts/fuzz relies on their order.
constexpr auto readers = std::to_array<Reader>({{".graphml"},
                                                {".gml"},
                                                {".net"},
                                                {".mtx"},
                                                {".ldac", Form::Counts},
                                                {".jsonl"},
                                                {".csv"},
                                                {".csv", Form::Wide},
                                                {".txt", Form::Rows, false},
                                                {".txt", Form::Lines}});

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  if (size == 0) return 0;
  static const gtm::Model model = gtm::read_model({"sbm"});
  const Reader& reader = readers.at(bytes[0] % readers.size());
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() /
      ("gtm-input-fuzzer-" + std::to_string(getpid()) + reader.extension);
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes + 1), static_cast<std::streamsize>(size - 1));
  // A few bytes can declare millions of nodes, which would only make the run slow.
  constexpr double spare_bytes = 20e6;
  const gtm::ScopedMemoryLimit limit(gtm::get_memory_budget().used + spare_bytes);
  try {
    gtm::load(
        model,
        {{.table = "edges", .path = path, .form = reader.form, .has_header = reader.has_header}},
        {});
  } catch (const gtm::UserError&) {  // NOLINT(bugprone-empty-catch): the expected outcome.
  }
  std::filesystem::remove(path);
  return 0;
}
