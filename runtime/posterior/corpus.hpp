// Which parameters of a model are sets of topics, as its structure shows.
#pragma once

#include "compiler/model/model.hpp"

namespace gtm {

struct Corpus {
  int table;
  int word_column;
  int document_column;
};

/// Topics are indexed by clusters, or by labels that a latent picks, and give the cells of one
/// column. The first other column of ids in that table says which document a word is in. Empty if
/// parameter `id` is no set of topics.
std::optional<Corpus> corpus_of(const Model& model, int id);

}  // namespace gtm
