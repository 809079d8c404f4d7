// Which columns of --labels are categories, such as parties, as against titles or personal data.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

namespace gtm {

/// The frequency of each value that is not empty, given a value for each member. It is empty unless
/// there are a few short values, and two members for each.
std::map<std::string_view, std::int64_t> count_categories(std::span<const std::string> values);

/// Whether the values are categories that describe groups of members rather than individuals.
bool has_shared_categories(std::span<const std::string> values);

}  // namespace gtm
