// What `gtm show` prints.
#pragma once

#include <filesystem>
#include <string>

namespace gtm {

struct ShowOptions {
  /// Labels listed for each instance of a parameter.
  int top = 10;
  /// Members listed for each cluster.
  int members = 20;
  int width = 100;
};

/// A run in words, for any model: each parameter's top labels, and each cluster's members.
std::string show(const std::filesystem::path& run, const ShowOptions& options);

}  // namespace gtm
