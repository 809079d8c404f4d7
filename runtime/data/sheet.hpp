// Rows of text under a header, wherever they are kept.
#pragma once

#include "runtime/data/header.hpp"
#include "runtime/data/reading.hpp"

namespace gtm {

class Sheet {
 public:
  using Visit = std::function<void(const Record&)>;

  Sheet() = default;
  Sheet(const Sheet&) = delete;
  Sheet& operator=(const Sheet&) = delete;
  virtual ~Sheet() = default;

  /// As the function `find_header` does.
  virtual Header header(const std::vector<std::string>& wanted) = 0;
  /// It uses the sheet up. Every row has a field for each column that has a name.
  virtual void for_each_row(const Header& header, const Visit& visit) = 0;
  /// Checks what is left, and gives the SHA-256 of the whole.
  virtual std::string finish() = 0;
  /// For a folder: the files in it that are not documents.
  [[nodiscard]] virtual std::int64_t files_ignored() const { return 0; }
  /// The columns to read in place of a table's `default_names`, where gtm and not the user has
  /// named them.
  [[nodiscard]] virtual std::vector<std::string> get_own_columns(
      const std::vector<std::string>& /*default_names*/) const {
    return {};
  }
  /// Whether the ids in a field are mere positions, which mean nothing in another file.
  [[nodiscard]] virtual bool holds_positions(int /*field*/) const { return false; }
  /// Visits the ids of a field that the file declares, whether or not a row has them.
  virtual void visit_declared_ids(int /*field*/,
                                  const std::function<void(std::string_view)>& /*visit*/) const {}
  /// What was assumed while reading, for the user; or empty.
  [[nodiscard]] virtual std::string describe_assumption() const { return {}; }

  /// Runs a step of reading. If it fails, and the file is damaged or is no text further on, that is
  /// the fault to report.
  void attempt(const std::function<void()>& step);
};

/// What a sheet's rows are for, where that decides how a format is turned into rows.
struct SheetUse {
  std::size_t column_count = 0;
  /// Whether the table's first two columns are of one plate.
  bool has_one_node_plate = false;
  /// Whether the model takes a row for an edge in both directions.
  bool is_undirected = false;
};

/// `options` are the file's resolved ones.
std::unique_ptr<Sheet> open_sheet(const TableFile& file, const FileOptions& options, SheetUse use);

/// The columns `file`, `folder` and `text`.
std::unique_ptr<Sheet> open_folder(const std::string& path, const std::string& encoding);
/// The columns `line` and `text`.
std::unique_ptr<Sheet> open_lines(const TableFile& file, const FileOptions& options);
/// A column for each key. The keys of nested objects are joined by dots.
std::unique_ptr<Sheet> open_json_lines(const TableFile& file, const FileOptions& options);
/// The edges, with the columns `source` and `target`; or for texts and labels the nodes, with `id`.
/// Their attributes follow.
std::unique_ptr<Sheet> open_graph(const TableFile& file, const std::string& encoding, SheetUse use);
/// These two have the columns `row`, `column` and `count`.
std::unique_ptr<Sheet> open_matrix_market(const std::string& path, const std::string& encoding,
                                          SheetUse use);
std::unique_ptr<Sheet> open_lda_c(const std::string& path, const std::string& encoding);
std::unique_ptr<Sheet> open_memory(const std::string& name, const MemoryTable& table);

/// Throws UserError if a file nests deeper than any real one does.
void check_nesting_depth(std::size_t depth, const std::string& path, std::int64_t line);
/// Throws UserError unless there is memory for the members that a file declares by their number.
void require_id_memory(std::int64_t id_count, const std::string& path);

/// The name of a text file, less `.txt` and `.gz`.
std::string_view document_id(std::string_view file);

}  // namespace gtm
