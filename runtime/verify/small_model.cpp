#include "runtime/verify/small_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/analyse/checker.hpp"
#include "compiler/syntax/errors.hpp"
#include "compiler/syntax/parse.hpp"

namespace gtm {
namespace {

/// Below 1, so that they can be probabilities too.
constexpr std::array moderate_values = {0.4, 0.7, 0.3, 0.9, 0.55, 0.85, 0.25, 0.65};

class Shrinker {
 public:
  Shrinker(const Model& model, std::vector<Setting> settings)
      : written_(model),
        model_(model),
        file_(parse(*model.source)),
        settings_(std::move(settings)) {}

  void cut_plates(int size, bool cuts_settings) {
    int plates_cut = 0;
    for (ast::Statement& statement : file_.statements) {
      auto* plate = std::get_if<ast::Plate>(&statement.node);
      if (plate == nullptr || !plate->size) continue;
      const int id = find_named(model_.plates, plate->names[0].text);
      const int wanted = std::max(2, size - plates_cut++ % 2);
      const auto is_smaller = [&](const Model& changed) {
        return changed.plates[id].fixed_size < model_.plates[id].fixed_size;
      };
      if (model_.plates[id].fixed_size <= wanted) continue;
      if (plate->size->form == ast::Expr::Form::Number) {
        const std::string text = std::exchange(plate->size->text, std::to_string(wanted));
        if (!adopt(is_smaller)) plate->size->text = text;
      }
      for (const Param& param : written_.params) {
        if (mentions_name(*plate->size, param.name) && (cuts_settings || !param.overridden)) {
          try_setting({param.name, std::to_string(wanted)}, is_smaller);
        }
      }
    }
  }

  void vary_params() {
    const auto keeps_sizes = [&](const Model& changed) {
      return std::ranges::equal(changed.plates, model_.plates, {}, &Plate::fixed_size,
                                &Plate::fixed_size);
    };
    std::size_t varied = 0;
    for (const Param& param : written_.params) {
      // A 0 may switch a part of the model off.
      if (param.overridden || param.is_list || param.type == bool_type || param.values[0] <= 0) {
        continue;
      }
      const double value = moderate_values.at(varied % moderate_values.size());
      varied += try_setting({param.name, fmt::format("{}", value)}, keeps_sizes) ? 1 : 0;
    }
  }

  Model result() && { return std::move(model_); }

 private:
  using Test = std::function<bool(const Model&)>;

  bool adopt(const Test& is_wanted) {
    std::size_t files_read = 0;
    try {
      Model changed = analyse(file_, settings_,
                              [&](const std::string&) { return *written_.used.at(files_read++); });
      if (!is_wanted(changed)) return false;
      model_ = std::move(changed);
      return true;
    } catch (const UserError&) {
      return false;
    } catch (const UsageError&) {
      return false;
    }
  }

  bool try_setting(const Setting& setting, const Test& is_wanted) {
    settings_.push_back(setting);
    if (adopt(is_wanted)) return true;
    settings_.pop_back();
    return false;
  }

  const Model& written_;
  Model model_;
  ast::File file_;
  std::vector<Setting> settings_;
};

}  // namespace

Model small_model(const Model& model, std::vector<Setting> settings, int size, bool cuts_settings) {
  Shrinker shrinker(model, std::move(settings));
  shrinker.cut_plates(size, cuts_settings);
  shrinker.vary_params();
  return std::move(shrinker).result();
}

}  // namespace gtm
