// Applies --where: to the files that have its columns, and from them to the other tables.
#pragma once

#include "runtime/data/draft.hpp"
#include "runtime/data/labels.hpp"

namespace gtm {

class Where {
 public:
  /// Gives `inputs` their filters. Throws UsageError for a column that none has, or several.
  Where(const Model& model, const Reading& reading, std::vector<Input>& inputs);

  /// Drops the rows of the members that the filters left out, and of those that lost a row which
  /// the model looks up. Throws UsageError for a condition that matched nothing.
  void carry_over(Draft& draft, const std::vector<LabelTable>& labels);

 private:
  /// A condition on the labels of a plate, in whichever table they stand.
  struct OfMembers {
    Condition* condition;
    int plate;
    Condition::Subject subject;
  };
  void bind(Condition& condition, std::vector<Input>& inputs);

  const Model& model_;
  const Reading& reading_;
  std::vector<Condition> conditions_;
  std::vector<OfMembers> of_members_;
};

}  // namespace gtm
