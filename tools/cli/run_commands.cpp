#include <unistd.h>

#include "compiler/syntax/errors.hpp"
#include "runtime/results/manifest.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/options.hpp"
#include "tools/cli/progress.hpp"

namespace gtm {
namespace {

struct Options {
  std::string run;
  std::vector<TableFile> files;
  ShowOptions showing;
  PredictOptions predicting;
  LinkOptions linking;
  std::string other;
  CompareOptions comparing;
  bool json = false;
};

std::string describe_rows(const std::string& table, std::int64_t rows, std::int64_t skipped) {
  return fmt::format(
      "{}: {}{}\n", table, counted(rows, "row"),
      skipped == 0 ? ""
                   : fmt::format(", and {} skipped for a label or pair that the fit does not have",
                                 skipped));
}

std::string describe_likelihood(const Score& score) {
  const auto row_count = static_cast<double>(score.rows);
  const auto describe_error = [&](std::string_view name, double error, std::string_view source) {
    if (!std::isfinite(error) || !std::isfinite(score.log_likelihood)) return std::string();
    return fmt::format("  {}  {:.4f} ({:.2f}% of the perplexity), {}\n", name, error,
                       100 * error / row_count, source);
  };
  return fmt::format("  log-likelihood  {:.4f} ({:.4f} a row)\n  perplexity      {:.6g}\n",
                     score.log_likelihood, score.log_likelihood / row_count, score.perplexity()) +
         describe_error("standard error", score.standard_error,
                        score.particles > 0
                            ? "from the states and " + counted(score.particles, "particle")
                            : "from the states") +
         describe_error("sampling error", score.sampling_error, "from the choice of held-out data");
}

void run_score(const Options& options) {
  std::string text;
  Json tables = Json::array();
  for (const Score& each : score(options.run, options.files, options.predicting)) {
    tables.push_back({{"table", each.table},
                      {"rows", each.rows},
                      {"skipped", each.skipped},
                      {"log_likelihood", each.log_likelihood},
                      {"perplexity", each.perplexity()},
                      {"standard_error", each.standard_error},
                      {"sampling_error", each.sampling_error},
                      {"particles", each.particles}});
    text += describe_rows(each.table, each.rows, each.skipped);
    if (!each.plate.empty()) {
      tables.back().update({{"plate", each.plate},
                            {"fitted_members", each.fitted_members},
                            {"new_members", each.new_members}});
      text += fmt::format("  members         {} of {}: {} in the fit, and {} new\n",
                          each.fitted_members + each.new_members, each.plate, each.fitted_members,
                          each.new_members);
    }
    if (each.rows > 0) text += describe_likelihood(each);
    if (!each.mean_rank) continue;
    tables.back().update({{"mean_rank", *each.mean_rank}, {"pairs", each.pairs}});
    text += fmt::format("  mean rank       {:.1f} among {}{}\n", *each.mean_rank,
                        counted(each.pairs, "ordered pair"),
                        each.pairs_ranked < each.pairs
                            ? ", from a sample of " + counted(each.pairs_ranked, "pair")
                            : "");
  }
  text += fmt::format(
      "The log-likelihood sums log p(what a row observes | the fitted data), with p averaged over\n"
      "{}. The rows of a new member are scored together, and their log p is averaged.\n"
      "Perplexity is exp(-log-likelihood / rows).\n",
      counted(options.predicting.states, "posterior state"));
  fmt::print("{}", options.json ? to_string(Json{{"tables", tables}}) : text);
}

void run_predict(const Options& options) {
  if (options.files.empty()) {
    return fmt::print("{}", missing_links(options.run, options.linking, options.predicting).csv);
  }
  const Predicted predicted = predict(options.run, options.files, options.predicting);
  for (const auto& [name, rows, skipped] : predicted.tables) {
    fmt::print(stderr, "{}", describe_rows(name, rows, skipped));
  }
  for (const std::string& file : predicted.files) {
    fmt::print("{}\n", printable((predicted.folder / file).string()));
  }
}

void run_compare(const Options& options) {
  std::string text;
  Json all = Json::array();
  for (const auto& [variables, items, unlabelled, variation, information, error] :
       compare(options.run, options.other, options.comparing)) {
    all.push_back({{"variables", variables},
                   {"items", items},
                   {"unlabelled", unlabelled},
                   {"vi", variation},
                   {"nmi", information},
                   {"ae", error}});
    text += fmt::format(
        "{}: {}{}\n  VI   {:.4f}\n  NMI  {:.4f}\n  AE   {}\n", variables, counted(items, "item"),
        unlabelled == 0 ? "" : fmt::format(", and {} with no label to compare", unlabelled),
        variation, information, error);
  }
  text +=
      "VI is the variation of information, in nats. NMI is mutual information over the mean "
      "entropy. AE is\n"
      "the absolute difference between the two tables of counts, under the best matching of "
      "labels.\n";
  fmt::print("{}", options.json ? to_string(all.size() == 1 ? all[0] : all) : text);
}

}  // namespace

void add_run_commands(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  const auto add = [&](const std::string& name, const std::string& help,
                       void (*run)(const Options&)) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help)->callback([=] { run(*options); });
    command.add_option("RUN", options->run, "A folder that `gtm fit` wrote")->required();
    return command;
  };

  CLI::App& show_command =
      add("show", "Print a run's top labels and clusters",
          [](const Options& given) { fmt::print("{}", show(given.run, given.showing)); });
  options->showing.width = terminal_width(STDOUT_FILENO, options->showing.width);
  add_options(show_command, options_of(options->showing));

  PredictOptions& predicting = options->predicting;
  predicting.message = [](const std::string& text) { fmt::print(stderr, "{}", text); };
  CLI::App& score_command =
      add("score", "Give the predictive log-likelihood of held-out rows", run_score);
  CLI::App& predict_command = add(
      "predict", "Infer the latents of new data or, without any, list the likeliest missing links",
      run_predict);
  add_options(score_command, score_options(options->files, predicting));
  add_options(predict_command,
              predict_options(options->files, predicting) + options_of(options->linking));

  CLI::App& compare_command =
      add("compare", "Measure a run's labels against known ones, or another run's", run_compare);
  compare_command
      .add_option("OTHER", options->other,
                  "A file of labels, a run, or a folder from `gtm simulate`")
      ->required();
  add_options(compare_command, options_of(options->comparing));
  for (CLI::App* command : {&score_command, &compare_command}) {
    command->add_flag("--json", options->json, "Prints JSON");
  }
}

}  // namespace gtm
