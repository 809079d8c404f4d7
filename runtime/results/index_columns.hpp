// The columns that name an instance in a result file, in the data's own labels.
#pragma once

#include "compiler/plan/ranges.hpp"
#include "runtime/results/manifest.hpp"
#include "runtime/results/run_folder.hpp"

namespace gtm {

class IndexColumns {
 public:
  /// `reserved` are the names of the file's other columns. `open_sizes` is by plate.
  IndexColumns(const Database& database, Exprs indices, const std::vector<std::string>& reserved,
               const std::map<int, int>& open_sizes = {});

  /// The columns of the first `count` indices, as they are here.
  [[nodiscard]] IndexColumns first(std::size_t count) const;

  struct Column {
    std::string name;
    /// "cluster" for a plate of fixed size or an open one, "member" for other plates, "row", or
    /// "label" for what --labels says of the nearest column before it that is no label.
    std::string kind;
    /// A plate, "PLATE.COLUMN" for a label, or "int", "real" or "bool".
    std::string type;
  };
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<std::int64_t>& extents() const { return extents_; }
  [[nodiscard]] std::int64_t instances() const;
  /// What the manifest says of the columns.
  [[nodiscard]] Json describe() const;

  /// The value of each index in instance number `instance`.
  [[nodiscard]] std::vector<std::int64_t> locate(std::int64_t instance) const;

  /// Makes a file and writes its header: these columns, and then `others`.
  OutputFile create(RunFolder& folder, const std::string& name,
                    const std::vector<std::string>& others) const;
  /// Each column's cell for instance number `instance`, and a comma after it.
  void write(OutputFile& file, std::int64_t instance) const;

 private:
  /// A plate's members and labels as CSV fields with their commas, packed to stay in cache.
  struct Fields {
    std::string text;
    std::vector<std::size_t> starts = {0};
  };

  void add_columns(Type type, const std::map<int, int>& open_sizes);
  void write_value(OutputFile& file, Type type, std::int64_t value) const;

  const Database& database_;
  Exprs indices_;
  std::vector<Column> columns_;
  std::vector<std::int64_t> extents_;
  /// For each index, where its columns end.
  std::vector<std::size_t> column_ends_;
  bool has_labels_ = false;
  /// For each plate.
  std::vector<Fields> fields_;
};

/// The values of a latent as CSV fields, each with its comma. An open plate may have any number.
class ValueFields {
 public:
  ValueFields(const Database& database, Type type) : database_(database), type_(type) {}

  const std::string& operator[](std::int32_t value) {
    while (value >= std::ssize(fields_)) add_next();
    return fields_[value];
  }

 private:
  void add_next();

  const Database& database_;
  Type type_;
  std::vector<std::string> fields_;
};

/// `wanted`, or if that is taken, the first of `wanted_2`, `wanted_3` and so on that is not.
std::string unused_name(const std::string& wanted, const std::vector<std::string>& taken);

/// The lower and the higher member; the inverse of `member_pair`.
std::array<std::int64_t, 2> members_of_pair(std::int64_t pair);

}  // namespace gtm
