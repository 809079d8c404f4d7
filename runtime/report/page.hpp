// A run's report: one page of HTML that needs no network and no other file.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

#include "compiler/model/database.hpp"

namespace gtm::report {

std::string page(const std::filesystem::path& run, const nlohmann::ordered_json& manifest,
                 const Database& database, const State& state);

}  // namespace gtm::report
