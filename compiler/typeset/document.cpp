#include "compiler/typeset/document.hpp"

namespace gtm::typeset {

Text operator+(Text first, const Text& second) { return first += second; }

Text& operator+=(Text& first, const Text& second) {
  first.runs.insert(first.runs.end(), second.runs.begin(), second.runs.end());
  return first;
}

Text code(std::string text) {
  Text result(std::move(text));
  result.runs[0].kind = Inline::Kind::Code;
  return result;
}

Text listed(const Texts& items) {
  Text text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return text;
}

void Block::add(Block block) {
  if (block.inner.empty() && block.items.empty() && block.diagram.nodes.empty()) return;
  inner.push_back(std::move(block));
}

Block section(Text title, bool is_detail) {
  return {.kind = Block::Kind::Section, .text = std::move(title), .is_detail = is_detail};
}

Block list(Texts items) { return {.kind = Block::Kind::List, .items = std::move(items)}; }

Block table(Texts header, std::vector<Texts> rows) {
  return {.kind = Block::Kind::Table, .items = std::move(header), .rows = std::move(rows)};
}

std::string write(const Block& document, Format format) {
  switch (format) {
    case Format::Markdown: return write_markdown(document);
    case Format::Latex: return write_latex(document);
    case Format::Html: return write_html(document);
    default: return write_text(document);
  }
}

}  // namespace gtm::typeset
