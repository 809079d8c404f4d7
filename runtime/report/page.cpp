#include "runtime/report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "compiler/teach/handout.hpp"
#include "runtime/report/figures.hpp"

namespace gtm {
const std::map<std::string, std::string_view>& report_files();
}

namespace gtm::report {
namespace {

void add_section(Json& sections, const std::string& title, const Json& figures) {
  if (!figures.empty()) sections.push_back({{"title", title}, {"figures", figures}});
}

Json find_sections(Results& results, const Memberships& memberships) {
  const Model& model = results.model();
  Json clusters = Json::array();
  for (int of = 0; of < std::ssize(results.clusters); ++of) {
    const Json made = cards(results, of, memberships);
    if (!made.is_null()) add_section(clusters, results.clusters[of].name, Json::array({made}));
  }
  Json together = Json::array();
  for (auto first = memberships.begin(), end = first; first != memberships.end(); first = end) {
    end = std::find_if(first, memberships.end(),
                       [&](const Membership& it) { return it.source != first->source; });
    if (const Json made = co_membership(results, {first, end}); !made.is_null()) {
      together.push_back(made);
    }
    if (!first->within) continue;
    add_section(clusters,
                results.clusters[first->clusters].name + " by " + model.name_of(*first->within),
                Json::array({groups(results, {first, end})}));
  }

  for (const Json& made : cross_tables(results)) {
    add_section(clusters, made.at("name"), Json::array({made}));
  }

  // A network is the picture of the whole, so it comes before the clusters that it joins.
  Json networks = Json::array();
  Json estimates = Json::array();
  for (const Parameter& parameter : model.parameters) {
    const Json made = estimate_figures(results, parameter, memberships);
    Json& section = !made.empty() && made[0].at("kind") == "network" ? networks : estimates;
    section.insert(section.end(), made.begin(), made.end());
  }
  std::map<Type, std::vector<int>> unlisted;
  for (int id = 0; id < std::ssize(model.latents); ++id) {
    if (std::ranges::none_of(memberships, [&](const Membership& it) {
          return it.source == &model.latents[id] && it.measure == Membership::Measure::Assigned;
        })) {
      unlisted[results.type_of(id)].push_back(id);
    }
  }
  Json latents = Json::array();
  for (const auto& [type, ids] : unlisted) latents.push_back(sizes(results, ids));

  Json sections = Json::array();
  add_section(sections, "Network", networks);
  add_section(sections, "Data by cluster", data_figures(results));
  sections.insert(sections.end(), clusters.begin(), clusters.end());
  add_section(sections, "Estimates", estimates);
  add_section(sections, "Co-membership", together);
  add_section(sections, "Sizes", latents);
  add_section(sections, "Convergence", Json::array({traces(results)}));
  return sections;
}

Json describe_clusters(const Results& results) {
  Json all = Json::array();
  for (int of = 0; of < std::ssize(results.clusters); ++of) {
    const Clusters& each = results.clusters[of];
    Json labels = Json::array();
    Json names = Json::array();
    for (std::int64_t k = 0; k < std::ssize(each.sizes); ++k) {
      labels.push_back(results.directory(each.type).label(k));
      names.push_back(results.cluster_name(of, k));
    }
    all.push_back({{"name", each.name},
                   {"labels", labels},
                   {"names", names},
                   {"sizes", each.sizes},
                   {"words", each.words}});
  }
  return all;
}

Json describe_run(const Results& results) {
  const Model& model = results.model();
  Json run = {{"plates", Json::array()}, {"tables", Json::array()}, {"params", Json::array()}};
  for (const char* key : {"model", "seed", "options", "summary", "versions", "posterior"}) {
    run[key] = results.manifest.value(key, Json());
  }
  for (int id = 0; id < std::ssize(model.plates); ++id) {
    run["plates"].push_back(
        {{"name", model.plates[id].name}, {"size", results.extent({Kind::Member, id})}});
  }
  for (std::size_t id = 0; id < model.tables.size(); ++id) {
    Json files = Json::array();
    for (const Json& input : results.manifest.at("inputs")) {
      // A report gets passed on, and its readers have no use for the author's folders.
      if (input.at("table") != model.tables[id].name) continue;
      files.push_back(
          std::filesystem::path(input.at("path").get<std::string>()).filename().string());
    }
    run["tables"].push_back({{"name", model.tables[id].name},
                             {"rows", results.database.data().tables[id].count},
                             {"files", files}});
  }
  run["has_modes"] = std::ranges::any_of(results.manifest.at("latents"), [](const Json& latent) {
    return latent.value("has_mode", false);
  });
  run["filters"] = results.manifest.at("reading").value("where", Json::array());
  run["model"]["name"] = std::filesystem::path(model.source->name).stem().string();
  for (const Param& param : model.params) {
    if (!results.manifest.at("params").contains(param.name)) continue;
    run["params"].push_back({{"name", param.name}, {"doc", param.doc}, {"values", param.values}});
  }
  return run;
}

std::string files_ending(std::string_view suffix) {
  std::string text;
  for (const auto& [name, content] : report_files()) {
    if (name.ends_with(suffix)) text += content;
  }
  return text;
}

}  // namespace

std::string page(const std::filesystem::path& run, const Json& manifest, const Database& database,
                 const State& state) {
  Results results(run, manifest, database, state);
  const Memberships memberships = find_memberships(results);
  Json data = {{"name", std::filesystem::canonical(run).filename().string()}};
  data["run"] = describe_run(results);
  data["sections"] = find_sections(results, memberships);
  data["clusters"] = describe_clusters(results);
  data["search"] = search_index(results, memberships);
  // With no `<` in it, nothing in the data can end its element.
  const std::string json = boost::replace_all_copy(
      data.dump(-1, ' ', false, Json::error_handler_t::replace), "<", "\\u003c");
  return fmt::format(
      fmt::runtime(report_files().at("page.html")), fmt::arg("style", files_ending(".css")),
      fmt::arg("diagram", typeset::write_svg(teach::plate_diagram(database.model()))),
      fmt::arg("data", json), fmt::arg("script", files_ending(".js")));
}

}  // namespace gtm::report
