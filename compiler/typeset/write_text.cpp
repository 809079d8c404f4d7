// A handout for an 80-column terminal.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "compiler/syntax/errors.hpp"
#include "compiler/typeset/document.hpp"
#include "compiler/typeset/spell.hpp"

namespace gtm::typeset {
namespace {

constexpr int line_width = 80;
using Lines = std::vector<std::string>;

std::string spaces(int count) { return std::string(std::max(count, 0), ' '); }

/// What a line may not break within: words, and formulas that are short enough.
Lines words_of(const Text& text, int width) {
  Lines words = {""};
  for (const Inline& run : text.runs) {
    const bool is_formula = run.kind == Inline::Kind::Formula;
    const std::string plain = printable(is_formula                       ? to_plain(run.math)
                                        : run.kind == Inline::Kind::Code ? "`" + run.text + "`"
                                                                         : run.text);
    const bool stays_whole = is_formula && text_width(plain) < width / 2;
    for (const std::string& character : characters(plain)) {
      if (character == " " && !stays_whole) {
        words.emplace_back();
        continue;
      }
      if (text_width(words.back() + character) > width) words.emplace_back();
      words.back() += character;
    }
  }
  std::erase(words, "");
  return words;
}

Lines wrap(const Text& text, int width) {
  Lines lines;
  for (const std::string& word : words_of(text, width)) {
    if (lines.empty() || text_width(lines.back() + " " + word) > width) {
      lines.push_back(word);
    } else {
      lines.back() += " " + word;
    }
  }
  return lines;
}

/// The first column of a table, and those from `begin` up to `end`.
Block columns_of(Block table, std::ptrdiff_t begin, std::ptrdiff_t end) {
  const auto cut = [&](Texts& row) {
    row.erase(row.begin() + end, row.end());
    row.erase(row.begin() + 1, row.begin() + begin);
  };
  cut(table.items);
  std::ranges::for_each(table.rows, cut);
  return table;
}

class Writer {
 public:
  void write(const Block& block, int depth) {
    switch (block.kind) {
      case Block::Kind::Section: return write_section(block, depth);
      case Block::Kind::Paragraph: hang("", block.text); break;
      case Block::Kind::Equation: write_equation(block.math); break;
      case Block::Kind::Table: write_table(block); break;
      case Block::Kind::Plates: write_plate(block.diagram, -1, 2); break;
      default: write_items(block);
    }
    line("");
  }

  std::string text;

 private:
  void line(const std::string& content) {
    text += content.substr(0, content.find_last_not_of(' ') + 1) + "\n";
  }

  void hang(std::string lead, const Text& content, int further = 0) {
    const int indent = text_width(lead) + further;
    for (const std::string& wrapped : wrap(content, line_width - indent)) {
      line(lead + wrapped);
      lead = spaces(indent);
    }
  }

  void write_section(const Block& block, int depth) {
    int width = 0;
    for (const std::string& title : wrap(block.text, line_width)) {
      line(title);
      width = std::max(width, text_width(title));
    }
    line(std::string(width, "#=-"[std::min(depth, 2)]));
    line("");
    for (const Block& inner : block.inner) write(inner, depth + 1);
  }

  void write_equation(const Math& math) {
    constexpr int indent = 2;
    const auto measure = [](const Math& part) { return text_width(to_plain_lines(part)[0]); };
    bool is_first = true;
    bool was_tall = false;
    for (const Math& broken : break_lines(math, line_width - 2 * indent, measure)) {
      const Lines lines = to_plain_lines(broken);
      if (!is_first && (was_tall || lines.size() > 1)) line("");
      const std::string lead = spaces(is_first ? indent : 2 * indent);
      if (measure(broken) > line_width - 2 * indent) {
        hang(lead, broken);
      } else {
        for (const std::string& each : lines) line(lead + printable(each));
      }
      is_first = false;
      was_tall = lines.size() > 1;
    }
  }

  void write_items(const Block& block) {
    for (std::size_t i = 0; i < block.items.size(); ++i) {
      if (block.kind == Block::Kind::Listing) {
        hang(spaces(2 + 2 * block.depths[i]), block.items[i], 4);
      } else {
        hang(block.kind == Block::Kind::List ? "  - " : fmt::format("{:3}. ", i + 1),
             block.items[i]);
      }
    }
  }

  void write_table(const Block& block) {
    constexpr int gutter = 2;
    std::vector<Texts> rows = block.rows;
    rows.insert(rows.begin(), block.items);
    std::vector<int> widths(block.items.size(), 1);
    for (const Texts& row : rows) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        for (const std::string& cell : wrap(row[i], line_width)) {
          widths[i] = std::max(widths[i], text_width(cell));
        }
      }
    }
    const int room = line_width - gutter * static_cast<int>(widths.size());
    // Sentences can wrap but numbers cannot, so a wide table of those is set as two.
    if (widths.size() > 3 && std::accumulate(widths.begin(), widths.end(), 0) > room) {
      const auto middle = (std::ssize(widths) + 1) / 2;
      write_table(columns_of(block, 1, middle));
      line("");
      return write_table(columns_of(block, middle, std::ssize(widths)));
    }
    while (std::accumulate(widths.begin(), widths.end(), 0) > room) {
      --*std::ranges::max_element(widths);
    }
    for (const Texts& row : rows) {
      Lines lines;
      int start = gutter;
      for (std::size_t i = 0; i < row.size(); ++i) {
        const Lines cell = wrap(row[i], widths[i]);
        lines.resize(std::max(lines.size(), cell.size()));
        for (std::size_t j = 0; j < cell.size(); ++j) {
          lines[j] += spaces(start - text_width(lines[j])) + cell[j];
        }
        start += widths[i] + gutter;
      }
      for (const std::string& each : lines) line(each);
      if (&row == rows.data()) line(spaces(gutter) + std::string(start - 2 * gutter, '-'));
    }
  }

  void write_plate(const Diagram& diagram, int plate, int indent) {
    for (int i = 0; i < std::ssize(diagram.nodes); ++i) {
      const auto& [label, shape, its_plate] = diagram.nodes[i];
      if (its_plate != plate || shape == Diagram::Shape::Constant) continue;
      Maths parents;
      for (const auto& [from, to] : diagram.edges) {
        if (to == i) parents.push_back(diagram.nodes[from].label);
      }
      hang(spaces(indent),
           Text(label) + (shape == Diagram::Shape::Observed ? " (observed)" : "") +
               (parents.empty() ? Text() : " ← " + Text(join(parents))),
           4);
    }
    for (int i = 0; i < std::ssize(diagram.plates); ++i) {
      if (diagram.plates[i].parent != plate) continue;
      hang(spaces(indent), "plate " + diagram.plates[i].label + ":");
      write_plate(diagram, i, indent + 2);
    }
  }
};

}  // namespace

std::string write_text(const Block& document) {
  Writer writer;
  writer.write(document, 0);
  writer.text.pop_back();
  return writer.text;
}

}  // namespace gtm::typeset
