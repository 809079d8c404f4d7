// What the plates and columns of a model are to its data: ids, categories or words.
#pragma once

#include "compiler/model/model.hpp"

namespace gtm {

/// The plate of a column whose members come from the data, or -1.
int data_plate(const Model& model, Type type);

/// Whether it is a member of a plate that comes from the data.
inline bool is_from_data(const Model& model, Type type) { return data_plate(model, type) >= 0; }

/// Whether it is a member, or a pair of members, of a plate that does not.
bool is_cluster(const Model& model, Type type);

/// The plates that some distribution ranges over: a new member would change every probability.
std::vector<bool> vocabularies(const Model& model);

/// The vocabularies, less those that head rows that something is drawn for, as nodes do.
std::vector<bool> closed_plates(const Model& model);

/// The column that says what a row is about: the key if that is one column, or else the first.
int subject_column(const Table& table);

/// Whether a column says which thing a row is about, and not what was seen of it.
bool is_id_column(const Model& model, const Table& table, int column);

/// Whether the last column of a table holds the words of what its first column names.
bool holds_words(const Model& model, const Table& table);

/// Whether a table's first two columns are of one plate from the data, as the ends of links are.
bool has_one_node_plate(const Model& model, const Table& table);

/// Whether only `has` reads a table, so that repeating a row changes nothing.
bool is_read_as_set(const Model& model, int table);

/// Whether a table's last column holds words that the model observes.
bool observes_words(const Model& model, int table);

/// The column of ids by which the model looks up a row of the table, or -1. It needs a row for each
/// id that it meets elsewhere.
int lookup_column(const Model& model, int table);

}  // namespace gtm
