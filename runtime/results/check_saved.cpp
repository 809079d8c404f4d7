#include "runtime/results/check_saved.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/model/validate.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/data/numbers.hpp"
#include "runtime/sample/run_chains.hpp"

namespace gtm {
namespace {

void require(bool holds, const std::string& file, std::string_view what) {
  if (holds) return;
  fail_in_file(file, 0, fmt::format("the file is damaged: {} cannot belong to this run", what));
}

bool are_below(const Codes& codes, std::int64_t extent) {
  return std::ranges::all_of(codes, [&](std::int32_t code) { return code >= 0 && code < extent; });
}

bool are_finite(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

/// Of a type that a column can have; 0 for an open plate.
std::int64_t extent_in(const Dataset& data, const Model& model, Type type) {
  if (type.kind == Kind::Bool) return 2;
  const Plate& plate = model.plates[type.of];
  return plate.is_fixed() ? plate.fixed_size : std::ssize(data.labels[type.of]);
}

bool suits(const Cells& cells, std::int64_t rows, Type type, const Dataset& data,
           const Model& model) {
  const auto& [codes, numbers] = cells;
  if (type.is_finite()) {
    return std::ssize(codes) == rows && numbers.empty() &&
           are_below(codes, extent_in(data, model, type));
  }
  const auto is_whole = [](double x) {
    return x == std::trunc(x) && std::abs(x) <= max_exact_whole;
  };
  return std::ssize(numbers) == rows && codes.empty() && are_finite(numbers) &&
         (type == real_type || std::ranges::all_of(numbers, is_whole));
}

/// More than any open plate has room for. New members fill gaps, so their numbers stay near the
/// number of variables.
std::int64_t most_room(const Database& database) {
  std::int64_t variables = 0;
  for (const Latent& latent : database.model().latents) variables += database.instances(latent) + 1;
  return std::min(2 * (variables + least_capacity), max_extent / 2);
}

void check_latent(const Codes& values, int id, const Database& database, const std::string& file) {
  const Model& model = database.model();
  const Latent& latent = model.latents[id];
  const std::string what = fmt::format("the values of `{}`", latent.name);
  const std::int64_t extent =
      model.is_open(latent.type) ? most_room(database) : database.extent(latent.type);
  require(std::ssize(values) == database.instances(latent) && are_below(values, extent), file,
          what);
  if (std::ranges::none_of(model.givens, [&](const Given& it) { return it.latent.id() == id; })) {
    return;
  }
  require(std::ranges::equal(values, database.given(id),
                             [](auto value, auto held) { return held < 0 || value == held; }),
          file, what);
}

void check_params(const State& state, const Database& database, const std::string& file) {
  const std::vector<Param>& params = database.model().params;
  const auto is_possible = [](const std::vector<double>& values, const Param& param) {
    if (!param.log_prior) return values == param.values;
    return values.size() == param.values.size() && are_finite(values) &&
           std::ranges::all_of(values, [](double value) { return value > 0; });
  };
  require(std::ranges::equal(state.params, params, is_possible), file, "the params");
  for (int id = 0; id < std::ssize(params); ++id) {
    require(!params[id].log_prior || ParamCheck(database, state, id)(), file, "the params");
  }
}

bool has_room(const ChainRecord& record, const Database& database) {
  const Model& model = database.model();
  for (const auto& [plate, room] : record.capacities) {
    if (plate >= std::ssize(model.plates) || !model.plates[plate].is_open() || room == 0 ||
        room % least_capacity != 0 || room > most_room(database)) {
      return false;
    }
  }
  if (std::ssize(record.capacities) != std::ranges::count_if(model.plates, &Plate::is_open)) {
    return false;
  }
  return std::ranges::equal(record.state.latents, model.latents,
                            [&](const Codes& values, const Latent& latent) {
                              return !model.is_open(latent.type) ||
                                     are_below(values, record.capacities.at(latent.type.of));
                            });
}

void check_search(const ChainRecord& record, const Schedule& schedule, const Database& database,
                  const std::string& file) {
  if (record.sweeps >= schedule.warmup) return;
  const SearchPosition& search = record.search;
  const auto is_inverse_temperature = [](double x) { return std::isnormal(x) && x > 0 && x <= 1; };
  require(search.sweeps == record.sweeps && is_inverse_temperature(search.melting) &&
              is_inverse_temperature(search.warmest),
          file, "the warm-up");
  if (search.best != State{}) check_state(search.best, database, file);
}

bool suits(const Trace& trace, std::int64_t sweeps, std::int64_t every, const Model& model) {
  std::size_t width = 1 + std::ranges::count_if(model.plates, &Plate::is_open);
  for (const Param& param : model.params) width += param.log_prior ? param.values.size() : 0;
  std::int64_t row = 0;
  return std::ssize(trace.sweeps) == sweeps / every &&
         trace.values.size() == trace.sweeps.size() * width && are_finite(trace.values) &&
         std::ranges::all_of(trace.sweeps, [&](std::int64_t at) { return at == ++row * every; });
}

void check_draws(const KeptDraws& kept, std::int64_t sampled, const Database& database,
                 const std::string& file) {
  require(kept.stride >= 1 && kept.stride <= std::max<std::int64_t>(sampled, 1) &&
              std::ssize(kept.draws) <= sampled / kept.stride,
          file, "the kept draws");
  // They end at the last multiple of the stride. A run that began without draws lacks the first.
  std::int64_t sweep = (sampled / kept.stride - std::ssize(kept.draws)) * kept.stride;
  for (const KeptDraws::Draw& draw : kept.draws) {
    sweep += kept.stride;
    const std::optional<State> state = unpack(database, draw.packed);
    require(draw.sweep == sweep && state, file, "the kept draws");
    check_state(state.value(), database, file);
  }
}

}  // namespace

void check_data(const Dataset& data, const Model& model, const std::string& file) {
  require(data.labels.size() == model.plates.size() && data.tables.size() == model.tables.size(),
          file, "the data");
  for (std::size_t table = 0; table < model.tables.size(); ++table) {
    const Rows& rows = data.tables[table];
    require(rows.count <= max_extent &&
                std::ranges::equal(rows.columns, model.tables[table].columns,
                                   [&](const Cells& cells, const Column& column) {
                                     return suits(cells, rows.count, column.type, data, model);
                                   }),
            file, fmt::format("the rows of `{}`", model.tables[table].name));
  }
  for (const auto& [plate, name, values] : data.attributes) {
    require(plate < std::ssize(model.plates) &&
                std::ssize(values) == extent_in(data, model, {Kind::Member, plate}),
            file, "the labels");
  }
}

void check_state(const State& state, const Database& database, const std::string& file) {
  require(state.latents.size() == database.model().latents.size(), file, "the latent variables");
  for (int id = 0; id < std::ssize(state.latents); ++id) {
    check_latent(state.latents[id], id, database, file);
  }
  check_params(state, database, file);
}

void check_schedule(const Schedule& schedule, const Model& model, const std::string& file) {
  const int bits = schedule.vector_bits;
  require(schedule.chains >= 1 && schedule.trace_every >= 1 && is_countable(schedule) &&
              (bits == 128 || bits == 256 || bits == 512),
          file, "the options");
  for (const auto& [plate, size] : schedule.start_sizes) {
    require(plate < std::ssize(model.plates) && model.plates[plate].is_open() && size >= 1, file,
            "the options");
  }
}

void check_chains(const std::vector<ChainRecord>& chains, const Schedule& schedule,
                  const Database& database, const std::string& file) {
  require(chains.empty() || std::ssize(chains) == schedule.chains, file, "the chains");
  for (const ChainRecord& record : chains) {
    const std::int64_t sampled = std::max<std::int64_t>(record.sweeps - schedule.warmup, 0);
    require(sampled <= schedule.sweeps &&
                suits(record.trace, record.sweeps, schedule.trace_every, database.model()),
            file, "the trace");
    check_search(record, schedule, database, file);
    check_draws(record.draws, sampled, database, file);
    if (record.sweeps == 0) continue;
    check_state(record.state, database, file);
    require(has_room(record, database), file, "the room for open plates");
  }
}

}  // namespace gtm
