#include "runtime/posterior/write_draws.hpp"

#include <algorithm>

#include "runtime/data/roles.hpp"
#include "runtime/results/index_columns.hpp"

namespace gtm {
namespace {

/// Beyond this many values, CSV is too slow to read, and they are written as an array.
constexpr std::int64_t max_csv_values = 10'000'000;
constexpr std::size_t array_header_bytes = 128;

std::string write_list(RunFolder& folder, const Model& model, const DrawList& draws) {
  std::string name = "posterior/draws.csv";
  OutputFile file = folder.create(name);
  file.write("chain,sweep,");
  for (const Param& param : model.params) {
    if (!param.log_prior) continue;
    for (const std::string& column : param_columns(model, param)) file.write(column + ",");
  }
  file.end_row();
  for (const AlignedDraw* draw : draws) {
    file.write(fmt::format("{},{},", draw->chain + 1, draw->sweep));
    for (std::size_t id = 0; id < model.params.size(); ++id) {
      if (!model.params[id].log_prior) continue;
      for (const double value : draw->params[id]) file.write(fmt::format("{},", value));
    }
    file.end_row();
  }
  file.close();
  return name;
}

Json write_table(RunFolder& folder, const Database& database, int id, const DrawList& draws) {
  const Latent& latent = database.model().latents[id];
  const IndexColumns index(database, latent.indices, {});
  const std::string name = "posterior/draws/" + latent.name + ".csv";
  std::vector<std::string> columns;
  columns.reserve(draws.size());
  for (const AlignedDraw* draw : draws) {
    columns.push_back(fmt::format("chain{}_sweep{}", draw->chain + 1, draw->sweep));
  }
  OutputFile file = index.create(folder, name, columns);
  ValueFields labels(database, latent.type);
  for (std::int64_t instance = 0; instance < index.instances(); ++instance) {
    index.write(file, instance);
    for (const AlignedDraw* draw : draws) file.write(labels[draw->latents[id][instance]]);
    file.end_row();
  }
  file.close();
  return {{"name", latent.name}, {"file", name}, {"index", index.describe()}};
}

/// NumPy's format, version 1.0: a padded description, and then the numbers.
template <class Number>
Json write_array(RunFolder& folder, const Database& database, int id, const DrawList& draws) {
  const Latent& latent = database.model().latents[id];
  const std::int64_t count = database.instances(latent);
  const std::string name = "posterior/draws/" + latent.name + ".npy";
  OutputFile file = folder.create(name);
  using namespace std::string_literals;
  std::string header = "\x93NUMPY\x01\x00"s + static_cast<char>(array_header_bytes - 10) + '\0' +
                       fmt::format("{{'descr': '<u{}', 'fortran_order': False, 'shape': ({}, {})}}",
                                   sizeof(Number), draws.size(), count);
  header.resize(array_header_bytes - 1, ' ');
  file.write(header + "\n");
  const int first = latent.type == bool_type ? 0 : 1;
  std::vector<Number> row(count);
  for (const AlignedDraw* draw : draws) {
    const Codes codes = draw->latents[id].first(count);
    std::ranges::transform(codes, row.begin(),
                           [&](std::int32_t code) { return static_cast<Number>(code + first); });
    file.write_unbuffered({reinterpret_cast<const char*>(row.data()), std::span(row).size_bytes()});
  }
  file.close();
  return {{"name", latent.name}, {"file", name}, {"bytes_of_a_value", sizeof(Number)}};
}

Json write_latent(RunFolder& folder, const Database& database, int id, const DrawList& draws) {
  const Latent& latent = database.model().latents[id];
  // An array has no place for the labels of members that come from the data.
  if (is_from_data(database.model(), latent.type) ||
      database.instances(latent) * std::ssize(draws) <= max_csv_values) {
    return write_table(folder, database, id, draws);
  }
  int width = 0;
  for (const AlignedDraw* draw : draws) width = std::max(width, draw->latents[id].width());
  return width < 8    ? write_array<std::uint8_t>(folder, database, id, draws)
         : width < 16 ? write_array<std::uint16_t>(folder, database, id, draws)
                      : write_array<std::uint32_t>(folder, database, id, draws);
}

}  // namespace

Json write_draws(RunFolder& folder, const Database& database, const DrawList& draws) {
  Json written = {{"file", write_list(folder, database.model(), draws)},
                  {"latents", Json::array()}};
  for (int id = 0; id < std::ssize(database.model().latents); ++id) {
    written["latents"].push_back(write_latent(folder, database, id, draws));
  }
  return written;
}

}  // namespace gtm
