// Looks for labels such as `Yes` and `yes`, once all the rows are known.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/draft.hpp"
#include "runtime/data/roles.hpp"

namespace gtm {
namespace {

/// On average. The answers of a survey recur, where the words of a few short texts do not.
constexpr std::int64_t least_uses_of_a_category = 10;

/// The first row that has a member, as a file and a line.
std::pair<std::string, std::int64_t> first_use(const Draft& draft, int plate, std::int32_t member) {
  for (int id = 0; id < std::ssize(draft.tables); ++id) {
    const Rows& rows = draft.tables[id].rows;
    for (const int column : draft.columns_of(id, plate)) {
      const std::vector<std::int32_t>& codes = rows.columns[column].codes;
      const auto found = std::ranges::find(codes, member);
      if (found != codes.end()) return {rows.file, rows.lines.at(found - codes.begin())};
    }
  }
  return {draft.model.source->name, 0};
}

enum class Use : std::uint8_t { Categories, Ids, Words };

Use use_of(const Draft& draft, int plate) {
  const std::size_t members = draft.labels[plate].size();
  Use use = members <= max_categories ? Use::Categories : Use::Ids;
  for (int id = 0; id < std::ssize(draft.tables); ++id) {
    const Table& table = draft.model.tables[id];
    for (const int column : draft.columns_of(id, plate)) {
      if (column + 1 == std::ssize(table.columns) && draft.has_words(id) &&
          (members > max_categories || draft.tables[id].input->file().has_text() ||
           (table.columns.size() == 2 &&
            std::cmp_less(draft.tables[id].rows.count, least_uses_of_a_category * members)))) {
        return Use::Words;
      }
      if (std::ranges::count(table.key, column) > 0 || (column == 0 && table.columns.size() > 1)) {
        use = Use::Ids;
      }
    }
  }
  return use;
}

}  // namespace

void check_spellings(const Draft& draft, std::string& notes) {
  for (int plate = 0; plate < std::ssize(draft.labels); ++plate) {
    const std::vector<std::string>& labels = draft.labels[plate];
    const Use use = use_of(draft, plate);
    // A new spelling of a fitted word is counted as unseen.
    if (use == Use::Words || draft.known[plate] == std::ssize(labels) ||
        (draft.known[plate] > 0 && closed_plates(draft.model)[plate])) {
      continue;
    }
    SpellingCheck spellings;
    for (std::int32_t member = 0; member < std::ssize(labels); ++member) {
      const std::optional<std::string_view> twin = spellings.twin_of(labels[member]);
      if (!twin || member < draft.known[plate]) continue;
      const std::string& name = draft.model.plates[plate].name;
      if (use == Use::Ids) {
        notes +=
            printable(fmt::format(
                "note: `{}` has both \"{}\" and \"{}\"; --spellings merge makes such labels one",
                name, *twin, labels[member])) +
            "\n";
        break;
      }
      const auto [file, line] = first_use(draft, plate, member);
      fail_on_spellings(file, line, name, *twin, labels[member]);
    }
  }
}

}  // namespace gtm
