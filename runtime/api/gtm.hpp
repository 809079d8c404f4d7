// The interface that every front calls. Functions give their results as values, and throw
// UserError for a fault in the model or data, or UsageError for a wrong call.
#pragma once

#include <cmath>
#include <filesystem>
#include <optional>

#include "compiler/syntax/errors.hpp"
#include "runtime/api/fit.hpp"
#include "runtime/api/inputs.hpp"
#include "runtime/results/show.hpp"

namespace gtm {

std::string version();

/// The names of the models that are built in.
std::vector<std::string> shipped_models();

/// Checks a model, and its data if any are given, and says what it needs and infers.
std::string check(const Inputs& inputs);

enum class Stage : std::uint8_t { Model, Joint, Conditionals, Plan, Llvm, Assembly };

/// What the compiler has made of a model by a stage. Without data, sizes are made up.
std::string compile(const Inputs& inputs, Stage stage, const Schedule& schedule = {});

struct ExplainOptions {
  /// "text", "markdown", "latex" or "html".
  std::string format = "text";
  /// One latent variable; empty for all.
  std::string variable;
  /// Results alone.
  bool is_brief = false;
  /// Which instance a worked example takes, from 1.
  std::int64_t instance = 1;
  std::uint64_t seed = 1;
};

/// The derivation of a model's sampler. With data, it has a worked example.
std::string explain(const Inputs& inputs, const ExplainOptions& options);
/// The plate diagram, as SVG.
std::string diagram(const Inputs& inputs);

struct PredictOptions {
  /// Posterior states that a predictive probability is averaged over.
  int states = 10;
  /// Sweeps over the variables of each new case.
  int sweeps = 50;
  std::uint64_t seed = 1;
  /// Empty for a new folder inside the run.
  std::filesystem::path out;
  bool force = false;
  /// Settings for the new files, which come before the run's own.
  Reading reading;
  /// Is told what was read, dropped or weighed.
  std::function<void(const std::string&)> message;
  /// For the marginal likelihood of a new case in `score`; 0 chooses the number from pilot runs.
  int particles = 0;
  /// In bytes. By default, what the machine lets this process use.
  std::optional<double> max_memory;
};

struct Score {
  std::string table;
  std::int64_t rows = 0;
  /// Rows with a label that the fit never saw, which have no probability.
  std::int64_t skipped = 0;
  double log_likelihood = 0;
  /// For links: among all ordered pairs of nodes, of which `pairs_ranked` were weighed.
  std::optional<double> mean_rank;
  std::int64_t pairs = 0;
  std::int64_t pairs_ranked = 0;
  /// The Monte Carlo standard error of `log_likelihood`, for these rows and this fit.
  double standard_error = 0;
  /// Its standard error over samples of as many cases, such as documents; NaN for a single case.
  double sampling_error = 0;
  /// 0 if no case needed a particle filter.
  int particles = 0;
  /// The plate that the rows are about, or empty; and its distinct members in the scored rows.
  std::string plate;
  std::int64_t fitted_members = 0;
  std::int64_t new_members = 0;

  [[nodiscard]] double perplexity() const {
    return std::exp(-log_likelihood / static_cast<double>(rows));
  }
};

/// The predictive log-likelihood of held-out rows.
std::vector<Score> score(const std::filesystem::path& run, const std::vector<TableFile>& files,
                         const PredictOptions& options);

struct Predicted {
  struct Table {
    std::string name;
    std::int64_t rows = 0;
    std::int64_t skipped = 0;
  };
  std::filesystem::path folder;
  std::vector<Table> tables;
  std::vector<std::string> files;
};

/// Writes the latent values and estimates of new rows and members, with the fit held fixed.
Predicted predict(const std::filesystem::path& run, const std::vector<TableFile>& files,
                  const PredictOptions& options);

struct LinkOptions {
  /// It may be empty if the model has one table of links.
  std::string table;
  std::int64_t count = 20;
  /// The most pairs to evaluate one by one, where the probability of a link has no factorisation.
  std::int64_t max_pairs = 5'000'000;
};

struct MissingLinks {
  std::string csv;
  /// The plates of the two ends.
  std::vector<std::string> plates;
};

/// The likeliest pairs that are not linked.
MissingLinks missing_links(const std::filesystem::path& run, const LinkOptions& wanted,
                           const PredictOptions& options);

struct CompareOptions {
  /// Latents that share their labels, and are compared as a tuple. Empty for each in turn.
  std::vector<std::string> variables;
  /// What they are called on the other side.
  std::vector<std::string> columns;
  /// A further axis for the count tables of the absolute error.
  std::string by;
  /// For a file of labels: its encoding, its missing values and its spellings.
  Reading reading;
};

struct Comparison {
  std::string variables;
  std::int64_t items = 0;
  std::int64_t unlabelled = 0;
  double variation_of_information = 0;
  double normalised_mutual_information = 0;
  std::int64_t absolute_error = 0;
};

/// Against a file of known labels, another run, or the folder that `simulate` wrote.
std::vector<Comparison> compare(const std::filesystem::path& run,
                                const std::filesystem::path& other, const CompareOptions& options);

struct SimulateOptions {
  /// The members of plates and the rows of tables, by name.
  std::map<std::string, int> sizes;
  std::uint64_t seed = 1;
  std::filesystem::path out;
  bool force = false;
};

struct Simulated {
  std::filesystem::path folder;
  /// The tables that were written, each to NAME.csv.
  std::vector<std::string> tables;
  std::string summary;
};

/// Draws data and their true latent values. The inputs' files give the columns that are not
/// observed.
Simulated simulate(const Inputs& inputs, const SimulateOptions& options);

}  // namespace gtm
