// A plate diagram in SVG, TikZ and Mermaid.
#include <fmt/format.h>

#include "compiler/syntax/errors.hpp"
#include "compiler/typeset/diagram.hpp"
#include "compiler/typeset/spell.hpp"

namespace gtm::typeset {
namespace {

using Shape = Diagram::Shape;

std::string svg_label(const Math& math) {
  std::string svg;
  for (const Math& item : math.items()) {
    if (item.is(Math::Kind::Scripts)) {
      svg += fmt::format(R"({}<tspan baseline-shift="-20%" font-size="72%">{}</tspan>)",
                         svg_label(item.parts[0]), svg_label(item.parts[1]));
    } else if (item.is(Math::Kind::Fenced)) {
      const std::vector<std::string> brackets = characters(item.text);
      svg += brackets[0] + svg_label(item.parts[0]) + brackets[1];
    } else if (item.is(Math::Kind::Letter)) {
      svg += fmt::format(R"(<tspan font-style="italic">{}</tspan>)", item.text);
    } else {
      svg += escape_html(item.is(Math::Kind::Comma) ? item.text : to_plain(item));
    }
  }
  return svg;
}

/// Mermaid reads #number; as a character, and anything else in quotes as HTML.
std::string mermaid_label(const std::string& text) {
  std::string label = "\"";
  for (const char c : printable(text)) {
    const bool is_special = std::string_view("\"#&<>`*_").find(c) != std::string_view::npos;
    label += is_special ? fmt::format("#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return label + "\"";
}

std::string mermaid_plate(const Diagram& diagram, int plate) {
  std::string text;
  for (int i = 0; i < std::ssize(diagram.nodes); ++i) {
    const auto& [label, shape, its_plate] = diagram.nodes[i];
    if (its_plate != plate) continue;
    const bool is_round = shape == Shape::Hidden || shape == Shape::Observed;
    text += fmt::format("n{}{}{}{}{}\n", i, is_round ? "((" : "[", mermaid_label(to_plain(label)),
                        is_round ? "))" : "]",
                        shape == Shape::Observed   ? ":::observed"
                        : shape == Shape::Constant ? ":::constant"
                                                   : "");
  }
  for (int i = 0; i < std::ssize(diagram.plates); ++i) {
    if (diagram.plates[i].parent != plate) continue;
    text += fmt::format("subgraph p{} [{}]\n{}end\n", i, mermaid_label(diagram.plates[i].label),
                        mermaid_plate(diagram, i));
  }
  return text;
}

}  // namespace

std::string write_svg(const Diagram& diagram) {
  const Placement placed = place(diagram);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{0:.0f}pt" height="{1:.0f}pt" )"
      R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="serif" font-size="12">)"
      "\n<title>Plate diagram</title>\n"
      R"(<marker id="arrow" viewBox="0 -3 7 6" refX="7" markerWidth="7" markerHeight="6" )"
      R"(orient="auto"><path d="M0-2.5L7 0L0 2.5z"/></marker>)"
      "\n",
      placed.size.x, placed.size.y);
  const auto rectangle = [](const Placement::Box& box, const char* style) {
    return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}/>)",
                       box.corner.x, box.corner.y, box.size.x, box.size.y, style);
  };
  for (std::size_t i = 0; i < placed.plates.size(); ++i) {
    const auto& [corner, size] = placed.plates[i];
    svg += fmt::format(
        "{}<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"end\" font-size=\"10\">{}</text>\n",
        rectangle(placed.plates[i], R"(rx="5" fill="none" stroke="#777")"), corner.x + size.x - 5,
        corner.y + size.y - 6, escape_html(diagram.plates[i].label));
  }
  for (const auto& [points, tip] : placed.edges) {
    svg += R"(<path fill="none" stroke="#000" marker-end="url(#arrow))"
           "\" d=\"";
    for (std::size_t i = 0; i < points.size(); ++i) {
      svg += fmt::format("{}{:.1f} {:.1f}", "MC "[std::min<std::size_t>(i, 2)], points[i].x,
                         points[i].y);
    }
    svg += fmt::format("L{:.1f} {:.1f}\"/>\n", tip.x, tip.y);
  }
  for (std::size_t i = 0; i < placed.nodes.size(); ++i) {
    const Placement::Box& box = placed.nodes[i];
    const Shape shape = diagram.nodes[i].shape;
    if (shape == Shape::Counted) {
      svg += rectangle(box, R"(fill="#fff" stroke="#000")");
    } else if (shape != Shape::Constant) {
      svg += fmt::format(
          R"(<ellipse cx="{:.1f}" cy="{:.1f}" rx="{:.1f}" ry="{:.1f}" fill="{}" stroke="#000"/>)",
          box.centre().x, box.centre().y, box.size.x / 2, box.size.y / 2,
          shape == Shape::Observed ? "#d4d4d4" : "#fff");
    }
    svg += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"middle\">{}</text>\n",
                       box.centre().x, box.centre().y + 3.5, svg_label(diagram.nodes[i].label));
  }
  return svg + "</svg>\n";
}

std::string write_tikz(const Diagram& diagram) {
  const Placement placed = place(diagram);
  const auto at = [](Placement::Point p) { return fmt::format("({:.1f},{:.1f})", p.x, p.y); };
  const auto far_corner = [&](const Placement::Box& box) {
    return at({box.corner.x + box.size.x, box.corner.y + box.size.y});
  };
  std::string tikz = "\\begin{tikzpicture}[x=0.85pt, y=-0.85pt, >=latex]\n";
  for (std::size_t i = 0; i < placed.plates.size(); ++i) {
    tikz += fmt::format(
        "\\draw[gray, rounded corners] {} rectangle {} node[above left, black] {{\\footnotesize "
        "{}}};\n",
        at(placed.plates[i].corner), far_corner(placed.plates[i]),
        escape_tex(diagram.plates[i].label));
  }
  for (const auto& [points, tip] : placed.edges) {
    tikz += "\\draw[->] " + at(points[0]);
    for (std::size_t i = 1; i + 2 < points.size(); i += 3) {
      tikz += fmt::format(" .. controls {} and {} .. {}", at(points[i]), at(points[i + 1]),
                          at(points[i + 2]));
    }
    tikz += fmt::format(" -- {};\n", at(tip));
  }
  for (std::size_t i = 0; i < placed.nodes.size(); ++i) {
    const Placement::Box& box = placed.nodes[i];
    const Shape shape = diagram.nodes[i].shape;
    if (shape == Shape::Counted) {
      tikz += fmt::format("\\draw {} rectangle {};\n", at(box.corner), far_corner(box));
    } else if (shape != Shape::Constant) {
      tikz += fmt::format("\\draw[fill=black!{}] {} ellipse ({:.1f} and {:.1f});\n",
                          shape == Shape::Observed ? 17 : 0, at(box.centre()), box.size.x / 2,
                          box.size.y / 2);
    }
    tikz +=
        fmt::format("\\node at {} {{${}$}};\n", at(box.centre()), to_tex(diagram.nodes[i].label));
  }
  return tikz + "\\end{tikzpicture}";
}

std::string write_mermaid(const Diagram& diagram) {
  std::string text = "flowchart TB\n" + mermaid_plate(diagram, -1);
  for (const auto& [from, to] : diagram.edges) text += fmt::format("n{} --> n{}\n", from, to);
  return text + "classDef observed fill:#ccc,color:#000\nclassDef constant fill:none,stroke:none\n";
}

}  // namespace gtm::typeset
