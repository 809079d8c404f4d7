#include "runtime/results/show.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>
#include <utility>

#include "compiler/syntax/errors.hpp"
#include "runtime/results/overview.hpp"

namespace gtm {
namespace {

using Strings = std::vector<std::string>;

/// Bare labels read as equals, so a list that falls off this steeply gives its numbers.
constexpr double steep_fall = 1.0 / 20;
/// A member that is this likely to be in its cluster needs no number.
constexpr double likely = 0.5;

class RunSummary {
 public:
  RunSummary(std::filesystem::path run, const ShowOptions& options)
      : run_(std::move(run)), options_(options) {}

  std::string show(const Json& manifest) {
    const Json& summary = manifest.at("summary");
    const int best = summary.at("best_chain");
    put(fmt::format("{}: {}, chain {} of {}", run_.string(),
                    manifest.at("model").at("name").get<std::string>(), best,
                    summary.at("mean_log_joints").size()));
    put(fmt::format(
        "Mean log joint while sampling: {:.2f} (log p of observations and latents, parameters "
        "integrated out)",
        summary.at("mean_log_joints").at(best - 1).get<double>()));
    for (const auto& [name, values] : summary.at("sampled_params").items()) {
      paragraph({fmt::format("Posterior mean of {}: {:.4g}", name,
                             fmt::join(values.get<std::vector<double>>(), ", "))});
    }
    const Json& posterior = manifest.at("posterior");
    const Json& convergence = posterior.at("convergence");
    if (convergence.at("verdict") != "exact") paragraph(convergence.at("sentences"));
    if (posterior.contains("draws")) show_draws(posterior, manifest.at("estimates"));
    const OverviewLimits limits{.top = options_.top, .members = options_.members};
    for (const Json& entry : manifest.at("estimates")) {
      show(read_estimate(run_, entry, limits));
      for (const Json& coherence : posterior.at("coherence")) {
        if (coherence.at("parameter") == entry.at("name")) show_coherence(coherence, limits);
      }
    }
    for (const Json& entry : manifest.at("latents")) show(read_latent(run_, entry, limits));
    return text_;
  }

 private:
  /// Everything goes through here, so that no text from a file can steer the terminal.
  void put(std::string_view line) { text_ += printable(line) + "\n"; }

  void heading(const std::string& name, const std::string& detail, const std::string& doc) {
    put("");
    put(fmt::format("{} {}{}", name, detail, doc.empty() ? "" : ": " + doc));
  }

  /// Fills lines with the pieces, and indents all but the first.
  void wrap(const Strings& pieces, const std::string& indent) {
    std::string line;
    for (const std::string& piece : pieces) {
      if (!line.empty() && std::cmp_greater(line.size() + 1 + piece.size(), options_.width)) {
        put(std::exchange(line, indent + piece));
      } else {
        line += (line.empty() ? "" : " ") + piece;
      }
    }
    put(line);
  }

  void list(const std::string& label, Strings items) {
    if (items.empty()) return put("  " + label);
    const bool has_commas = std::ranges::any_of(
        items, [](const std::string& item) { return item.find(", ") != std::string::npos; });
    for (std::size_t i = 0; i + 1 < items.size(); ++i) items[i] += has_commas ? ";" : ",";
    items[0].insert(0, "  " + label + (label.empty() ? "" : " "));
    wrap(items, "      ");
  }

  void paragraph(const Strings& sentences) {
    std::istringstream text(fmt::to_string(fmt::join(sentences, " ")));
    wrap({std::istream_iterator<std::string>(text), {}}, "");
  }

  void show_draws(const Json& posterior, const Json& estimates) {
    Strings sentences = {fmt::format(
        "The folder posterior/ holds {} from each chain, and the intervals, marginals and "
        "co-membership that they give.",
        counted(posterior.at("draws").at("per_chain"), "draw"))};
    for (const auto& [list, unit] :
         {std::pair("intervals", "cell"), std::pair("co_membership", "item")}) {
      for (const Json& entry : posterior.at(list)) {
        const std::int64_t listed = entry.at(fmt::format("{}s", unit));
        const std::int64_t all = entry.at(fmt::format("{}s_in_all", unit));
        if (listed == all) continue;
        sentences.push_back(fmt::format("Of {}, {} covers {}.", counted(all, unit),
                                        entry.at("file").get<std::string>(),
                                        counted(listed, unit)));
      }
    }
    Strings without;
    for (const Json& estimate : estimates) {
      const auto is_its = [&](const Json& entry) {
        return entry.at("name") == estimate.at("name");
      };
      if (std::ranges::none_of(posterior.at("intervals"), is_its)) {
        without.push_back(estimate.at("name"));
      }
    }
    if (!without.empty()) {
      sentences.push_back(fmt::format(
          "There are no intervals for {}: they need a family whose log_density and log_likelihood "
          "give a standard posterior.",
          fmt::join(without, ", ")));
    }
    paragraph(sentences);
  }

  void show_coherence(const Json& coherence, const OverviewLimits& limits) {
    if (coherence.at("mean").is_null()) return;
    Strings listed;
    for (const Json& topic : coherence.at("topics")) {
      if (topic.at("npmi").is_null() || std::ssize(listed) == limits.clusters) continue;
      Strings key;
      for (const Json& part : topic.at("key")) {
        key.push_back(part.is_string() ? part.get<std::string>() : part.dump());
      }
      listed.push_back(
          fmt::format("{} ({:.2f})", fmt::join(key, "-"), topic.at("npmi").get<double>()));
    }
    list(fmt::format("Coherence (NPMI, from -1 to 1) has mean {:.3f}:",
                     coherence.at("mean").get<double>()),
         listed);
  }

  void show(const EstimateOverview& estimate) {
    heading(estimate.name, estimate.prior.empty() ? "(shares of counts)" : "~ " + estimate.prior,
            estimate.doc);
    for (const auto& [key, top] : estimate.instances) {
      double share_listed = 0;
      for (const Weighted& each : top) share_listed += each.weight;
      const bool with_numbers =
          std::abs(share_listed - 1) < 1e-6 || estimate.values_are_clusters ||
          estimate.value_count <= std::max(options_.top, 2) ||
          (!top.empty() && top.back().weight < top.front().weight * steep_fall);
      Strings listed;
      for (const auto& [value, weight] : top) {
        const std::string label = text_of(value, "-");
        listed.push_back(!estimate.has_values ? fmt::format("{} {:.4g}", label, weight)
                         : with_numbers       ? fmt::format("{} ({:.2g})", label, weight)
                                              : label);
      }
      list(key.empty() ? "" : title_of(key) + ":", listed);
    }
    if (const auto others = estimate.instance_count - std::ssize(estimate.instances); others > 0) {
      put(fmt::format("  ... {} in {}", counted(others, "other"), estimate.file));
    }
  }

  void show(const LatentOverview& latent) {
    heading(latent.name, "in " + latent.type, latent.doc);
    Strings sizes;
    for (const auto& [key, size, members] : latent.clusters) {
      const std::string title = title_of(key);
      sizes.push_back(fmt::format("{} ({})", title, counted(size, "row")));
      Strings listed;
      for (const auto& [member, probability] : members) {
        listed.push_back(probability >= likely
                             ? text_of(member)
                             : fmt::format("{} (p {:.2g})", text_of(member), probability));
      }
      if (size > options_.members) {
        listed.push_back(fmt::format("and {} more", size - options_.members));
      }
      if (latent.lists_members) {
        list(latent.has_index ? fmt::format("{} ({}):", title, size) : title, listed);
      }
    }
    if (!latent.lists_members) list("", sizes);
    if (latent.cluster_count > std::ssize(latent.clusters)) {
      put("  ... the rest are in " + latent.file);
    }
  }

  std::filesystem::path run_;
  const ShowOptions& options_;
  std::string text_;
};

}  // namespace

std::string show(const std::filesystem::path& run, const ShowOptions& options) {
  try {
    return RunSummary(run, options).show(read_manifest(run));
  } catch (const Json::exception& error) {
    fail_damaged_manifest(run, error);
  }
}

}  // namespace gtm
