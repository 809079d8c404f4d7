// A handout's structure, and the formats that it can be written in.
#pragma once

#include "compiler/typeset/diagram.hpp"

namespace gtm::typeset {

/// A run within a sentence.
struct Inline {
  enum class Kind : std::uint8_t { Plain, Code, Formula };
  Kind kind = Kind::Plain;
  std::string text;
  Math math;
};

/// Sentences are built with +, from strings, formulas and code.
struct Text {
  Text() = default;
  // NOLINTBEGIN(google-explicit-constructor): so that the parts of a sentence read as one.
  Text(std::string plain) : runs{{Inline::Kind::Plain, std::move(plain)}} {}
  Text(const char* plain) : Text(std::string(plain)) {}
  Text(Math math) : runs{{Inline::Kind::Formula, {}, std::move(math)}} {}
  // NOLINTEND(google-explicit-constructor)

  std::vector<Inline> runs;
};
using Texts = std::vector<Text>;

Text operator+(Text first, const Text& second);
Text& operator+=(Text& first, const Text& second);
Text code(std::string text);
/// "a, b and c".
Text listed(const Texts& items);

struct Block;
using Blocks = std::vector<Block>;

struct Block {
  enum class Kind : std::uint8_t {
    Section,
    Paragraph,
    Equation,
    List,
    Steps,
    Table,
    Listing,
    Plates
  };
  Kind kind = Kind::Paragraph;
  /// A section's title, or a paragraph.
  Text text;
  Math math;
  /// The items of a list, the lines of a listing, or a table's header.
  Texts items;
  std::vector<Texts> rows;
  /// The depth of each line of a listing.
  std::vector<int> depths;
  Diagram diagram;
  Blocks inner;
  /// Where sections fold, this one starts closed.
  bool is_detail = false;

  void say(Text paragraph) { inner.push_back({Kind::Paragraph, std::move(paragraph)}); }
  void show(Math equation) { inner.push_back({Kind::Equation, {}, std::move(equation)}); }
  /// Sections with nothing in them, and empty lists, are left out.
  void add(Block block);
};

Block section(Text title, bool is_detail = false);
Block list(Texts items);
Block table(Texts header, std::vector<Texts> rows);

enum class Format : std::uint8_t { Text, Markdown, Latex, Html };

/// `document` is a section, whose title is the whole's.
std::string write(const Block& document, Format format);
std::string write_text(const Block& document);
std::string write_markdown(const Block& document);
std::string write_latex(const Block& document);
std::string write_html(const Block& document);

}  // namespace gtm::typeset
