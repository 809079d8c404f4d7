// A handout for pdflatex.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/typeset/document.hpp"
#include "compiler/typeset/spell.hpp"

namespace gtm::typeset {
namespace {

constexpr std::string_view preamble = R"(\documentclass[a4paper]{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=22mm]{geometry}
\usepackage{amsmath, array, graphicx, longtable, tikz}
\setlength{\parindent}{0pt}
\setlength{\parskip}{5pt}
\setlength{\emergencystretch}{4em}
\setcounter{secnumdepth}{1}
\renewcommand{\arraystretch}{1.25}
% Shrinks what would not fit the line.
\newcommand{\fit}[1]{\sbox0{#1}\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
\newcommand{\formula}[1]{\[\fit{$\displaystyle #1$}\]}
% Shows the number of a character that pdflatex lacks.
\newcommand{\spare}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else\DeclareUnicodeCharacter{#2}{[U+#2]}\fi}
)";

std::string spare_characters(const std::string& body) {
  std::set<std::string> found;
  for (const std::string& character : characters(body)) {
    if (character.size() > 1) found.insert(character);
  }
  std::string tex;
  for (const std::string& character : found) {
    unsigned point = character[0] & (0x7F >> character.size());
    for (const char byte : character.substr(1)) point = point << 6 | (byte & 0x3F);
    tex += fmt::format("\\spare{{{}}}{{{:04X}}}\n", character, point);
  }
  return tex;
}

std::string latex(const Text& text) {
  std::string tex;
  for (const Inline& run : text.runs) {
    tex += run.kind == Inline::Kind::Formula ? "$" + to_tex(run.math) + "$"
           : run.kind == Inline::Kind::Code  ? "\\texttt{" + escape_tex(run.text) + "}"
                                             : escape_tex(run.text);
  }
  return tex;
}

/// Columns share the line in proportion to the root of their widest cells, so none is crushed.
std::string column_widths(const Block& block) {
  std::vector<double> shares(block.items.size());
  double total = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const auto measure = [&](const Texts& row) {
      double ems = 0;
      for (const Inline& run : row[i].runs) {
        ems += 0.52 * text_width(run.text) + typeset_width(run.math);
      }
      shares[i] = std::max(shares[i], std::sqrt(ems + 1));
    };
    measure(block.items);
    std::ranges::for_each(block.rows, measure);
    total += shares[i];
  }
  std::string columns;
  for (const double share : shares) {
    columns +=
        fmt::format(R"(>{{\raggedright\arraybackslash}}p{{\dimexpr{:.3f}\linewidth-2\tabcolsep}})",
                    0.99 * share / total);
  }
  return columns;
}

std::string tabular_row(const Texts& cells) {
  std::string row;
  for (const Text& cell : cells) row += (&cell == cells.data() ? "{}" : " & ") + latex(cell);
  return row + " \\\\\n";
}

std::string latex(const Block& block, int depth) {
  std::string tex;
  switch (block.kind) {
    case Block::Kind::Section:
      tex = depth == 0
                ? fmt::format("\\begin{{center}}\\Large {}\\end{{center}}\n", latex(block.text))
                : fmt::format("\\{}section{{{}}}\n", depth > 1 ? "sub" : "", latex(block.text));
      for (const Block& inner : block.inner) {
        // A blank line would part an equation from the sentence that leads to it.
        tex += (inner.kind == Block::Kind::Equation ? "" : "\n") + latex(inner, depth + 1);
      }
      return tex;
    case Block::Kind::Paragraph: return latex(block.text) + "\n";
    case Block::Kind::Equation: return "\\formula{" + to_tex_lines(block.math) + "}\n";
    case Block::Kind::Plates:
      return "\\nopagebreak\\medskip\\centerline{\\fit{" + write_tikz(block.diagram) + "}}\n";
    case Block::Kind::Table:
      tex = fmt::format("\\begin{{longtable}}{{{}}}\n\\hline\n{}\\hline\\endhead\n",
                        column_widths(block), tabular_row(block.items));
      for (const Texts& row : block.rows) tex += tabular_row(row);
      return tex + "\\hline\n\\end{longtable}\n";
    case Block::Kind::Listing:
      for (std::size_t i = 0; i < block.items.size(); ++i) {
        tex += fmt::format("\\hangindent={}em\\hspace*{{{}em}}{}\\par\n", 1.5 * block.depths[i] + 4,
                           1.5 * block.depths[i] + 1, latex(block.items[i]));
      }
      return "\\medskip{\\raggedright\\setlength{\\parskip}{1pt}\n" + tex + "}\n";
    default:
      for (const Text& item : block.items) tex += "\\item{} " + latex(item) + "\n";
      return fmt::format("\\begin{{{0}}}\\setlength{{\\itemsep}}{{0pt}}\n{1}\\end{{{0}}}\n",
                         block.kind == Block::Kind::List ? "itemize" : "enumerate", tex);
  }
}

}  // namespace

std::string write_latex(const Block& document) {
  const std::string body = latex(document, 0);
  return fmt::format("{}{}\\begin{{document}}\n{}\\end{{document}}\n", preamble,
                     spare_characters(body), body);
}

}  // namespace gtm::typeset
