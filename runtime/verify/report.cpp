#include "runtime/verify/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

constexpr std::size_t columns = 80;

}  // namespace

std::string wrapped(std::string_view text, const std::string& lead) {
  std::string done;
  std::string line = lead;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    if (line.size() > lead.size() && line.size() + 1 + word.size() > columns) {
      done += line + "\n";
      line.assign(lead.size(), ' ');
    }
    line += (line.size() > lead.size() ? " " : "") + word;
  }
  return done + line + "\n";
}

std::string aligned(const Grid& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += i + 1 < row.size() ? fmt::format("{:{}}", row[i], widths[i] + 2) : row[i];
    }
    text += "\n";
  }
  return text;
}

std::string to_text(const Findings& findings) {
  constexpr std::array leads = {"  ok    ", "  FAIL  ", "  note  "};
  std::string text;
  for (const auto& [verdict, sentences, details] : findings) {
    const std::string lead = leads.at(static_cast<std::size_t>(verdict));
    text += wrapped(sentences, lead);
    if (details.empty()) continue;
    std::istringstream lines("\n" + details + "\n");
    for (std::string line; std::getline(lines, line);) {
      text += std::string(line.empty() ? 0 : lead.size(), ' ') + line + "\n";
    }
  }
  return text;
}

std::string describe_sizes(const Database& database) {
  const Model& model = database.model();
  std::vector<std::string> parts;
  parts.reserve(model.tables.size() + model.plates.size() + model.params.size());
  for (std::size_t id = 0; id < model.tables.size(); ++id) {
    parts.push_back(counted(database.data().tables[id].count, "row") + " of " +
                    model.tables[id].name);
  }
  for (int id = 0; id < std::ssize(model.plates); ++id) {
    if (model.plates[id].is_open()) continue;
    parts.push_back(
        fmt::format("size({})={}", model.plates[id].name, database.extent({Kind::Member, id})));
  }
  for (const Param& param : model.params) {
    // A list that is written in place has its own text for a name.
    if (param.name.starts_with('[')) continue;
    const std::string values = fmt::format("{}", fmt::join(param.values, ", "));
    parts.push_back(param.name + "=" + (param.is_list ? "[" + values + "]" : values));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string name_variable(const Database& database, const Latent& latent, std::int64_t instance) {
  const std::vector<std::int64_t> at = database.locate(latent.indices, instance);
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < at.size(); ++i) {
    const Expr& index = latent.indices[i];
    if (!index.is(Op::Pair)) {
      labels.push_back(database.label(index.type(), static_cast<double>(at[i])));
    }
    for (std::size_t half = 0; half < index.operands().size(); ++half) {
      labels.push_back(
          database.label(index[half].type(), database.halves(index.type()).at(half)[at[i]]));
    }
  }
  if (labels.empty()) return latent.name;
  return printable(fmt::format("{}[{}]", latent.name, fmt::join(labels, ", ")));
}

}  // namespace gtm
