// The data between reading and use, while rows and members can still be dropped.
#pragma once

#include "runtime/data/input.hpp"

namespace gtm {

using Marks = std::vector<bool>;

struct DraftTable {
  /// A row of the file that gave no rows, such as a text with no words. Its ids are members still.
  struct Blank {
    /// The row that it stands before.
    std::int64_t row;
    /// For the first column, or for each but the last.
    std::vector<std::int32_t> codes;
  };
  Rows rows;
  std::vector<Blank> blanks;
  /// For a table that the model looks up, the keys of the rows that were dropped.
  std::vector<std::int32_t> lost_keys;
  /// Null if it has no file.
  Input* input = nullptr;
  /// For each of the input's `reference_columns`, what its codes stand for until they are resolved.
  std::map<int, std::vector<std::string>> patterns;
};

struct Draft {
  /// The members of the plate of a column that some row or blank has there.
  [[nodiscard]] Marks members_in(int table, int column) const;

  /// Drops the rows that name a marked member in one of `columns`, and gives their number.
  std::int64_t drop_rows(int table, const std::vector<int>& columns, const Marks& marked);

  /// Numbers members as if the rows that were dropped had never been there, and forgets those that
  /// are left with none. The first `known[plate]` stay as they are.
  void renumber();
  /// Forgets members that no row names. The others keep their order.
  void forget(int plate, const Marks& marked);

  /// The columns of a table that hold members of a plate.
  [[nodiscard]] std::vector<int> columns_of(int table, int plate) const;
  /// Whether a table's last column holds the words of the documents in its first.
  [[nodiscard]] bool has_words(int table) const;

  const Model& model;
  std::vector<std::vector<std::string>> labels;
  /// For each plate, how many members a fit had given it before.
  std::vector<std::int32_t> known;
  std::vector<DraftTable> tables;
};

/// Throws UserError for a row or column that is called a total, and is one.
void check_totals(const Draft& draft);

/// Applies --min-df and --max-df, and adds a line to `notes` for each plate of words.
void limit_document_frequency(Draft& draft, std::string& notes);

/// The columns of a table that say something about the words of other tables, as seed words do.
/// `has_words` says for each plate whether anything else supplies its members.
std::vector<int> find_reference_columns(const Model& model, int table,
                                        const std::vector<bool>& has_words);

/// Replaces each of the tables' `patterns` by the words that it matches, and adds a line to `notes`
/// for those that match none.
void resolve_word_references(Draft& draft, std::string& notes);

/// Two spellings of a label are a UserError among a few categories, a line of `notes` among ids,
/// and ordinary among words.
void check_spellings(const Draft& draft, std::string& notes);

/// Reads the rows of one input, and adds the members that it meets to their plate's `members`.
DraftTable read_table(const Model& model, Input& input, const Reading& reading,
                      std::vector<MemberNumbers>& members);

}  // namespace gtm
