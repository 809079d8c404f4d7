// One spelling for each point in time, so that equal dates and timestamps are one label.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gtm {

/// For YYYY-MM-DD hh:mm:ss, with a space or `T`, any fraction and any UTC offset: the same in UTC
/// and with no trailing zeros. Midnight with no offset gives the date alone.
std::optional<std::string> normalize_timestamp(std::string_view label);

}  // namespace gtm
