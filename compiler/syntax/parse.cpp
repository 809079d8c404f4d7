// Runs the grammar, and turns its uniform parse tree into the syntax tree.
#include "compiler/syntax/parse.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <tao/pegtl/contrib/parse_tree.hpp>
#include <utility>

#include "compiler/syntax/grammar.hpp"

namespace gtm {
namespace {

using grammar::Tag;
using Form = ast::Expr::Form;

struct Node {
  Tag tag = Tag::Root;
  Span span;
  std::vector<std::unique_ptr<Node>> children;

  const Node& operator[](std::size_t i) const { return *children.at(i); }
  [[nodiscard]] std::size_t size() const { return children.size(); }
  [[nodiscard]] auto from(std::size_t first) const { return std::span(children).subspan(first); }

  // PEGTL's node interface.
  template <class Rule>
  void start(const grammar::Input& in) {
    if constexpr (requires { Rule::tag; }) tag = Rule::tag;
    span = in.here();
  }
  template <class Rule>
  void success(const grammar::Input& in) {
    span.end = in.offset();
  }
  template <class Rule>
  void failure(const grammar::Input& /*in*/) {}
  void emplace_back(std::unique_ptr<Node>&& child) { children.push_back(std::move(child)); }
};

template <class Rule>
using Selector = std::bool_constant<requires { Rule::tag; }>;

ast::Name to_name(const Node& node) {
  if (node.span.text().size() > max_name_bytes) {
    fail(node.span, fmt::format("this is longer than {} bytes", max_name_bytes), "shorten it");
  }
  return {std::string(node.span.text()), node.span};
}

int depth_of(const ast::Expr& expr) {
  int depth = 0;
  for (const ast::Expr& operand : expr.operands) depth = std::max(depth, depth_of(operand) + 1);
  return depth;
}

ast::Expr to_expr(const Node& node);

template <class Convert>
auto convert_from(const Node& node, std::size_t first, Convert convert) {
  std::vector<decltype(convert(node))> result;
  for (const auto& child : node.from(first)) result.push_back(convert(*child));
  return result;
}

/// Puts `left` under a new node, as its first operand.
void extend(ast::Expr& left, Form form, std::string text, const Span& last,
            std::vector<ast::Expr> operands) {
  const Span span = left.span.through(last);
  operands.insert(operands.begin(), std::move(left));
  left = {form, std::move(text), span, std::move(operands)};
  // Chains grow deep without brackets: `a + b + c` is `(a + b) + c`.
  if (depth_of(left) <= max_operator_depth) return;
  fail(span, fmt::format("this is more than {} operations deep", max_operator_depth),
       "name its parts with `let`");
}

ast::Expr to_postfix(const Node& node) {
  ast::Expr result = to_expr(node[0]);
  for (const auto& suffix : node.from(1)) {
    if (suffix->tag == Tag::Column) {
      extend(result, Form::Column, to_name((*suffix)[0]).text, suffix->span, {});
    } else {
      extend(result, Form::Index, "", suffix->span, convert_from(*suffix, 0, to_expr));
    }
  }
  return result;
}

ast::Expr to_chain(const Node& node) {
  ast::Expr result = to_expr(node[0]);
  for (std::size_t i = 1; i < node.size(); i += 2) {
    std::vector<ast::Expr> right;
    const Span last = right.emplace_back(to_expr(node[i + 1])).span;
    extend(result, Form::Binary, to_name(node[i]).text, last, std::move(right));
  }
  return result;
}

ast::Expr to_expr(const Node& node) {
  const auto headed = [&](Form form) {
    return ast::Expr{form, to_name(node[0]).text, node[0].span.through(node.span),
                     convert_from(node, 1, to_expr)};
  };
  const auto listed = [&](Form form) {
    return ast::Expr{form, "", node.span, convert_from(node, 0, to_expr)};
  };
  switch (node.tag) {
    case Tag::Number: return {Form::Number, to_name(node).text, node.span, {}};
    case Tag::Name: return {Form::Name, to_name(node).text, node.span, {}};
    case Tag::Call: return headed(Form::Call);
    case Tag::Unary: return headed(Form::Unary);
    case Tag::Binder: return headed(Form::Binder);
    case Tag::Pair: return listed(Form::Pair);
    case Tag::List: return listed(Form::List);
    case Tag::Postfix: return to_postfix(node);
    case Tag::Chain: return to_chain(node);
    case Tag::Tuple: {
      if (node.size() != 1) return listed(Form::Tuple);
      ast::Expr inner = to_expr(node[0]);
      inner.span = node.span;
      return inner;
    }
    default: throw InternalError("the parse tree holds no expression here");
  }
}

ast::TypedName to_typed(const Node& node) {
  return {to_name(node[0]), convert_from(node[1], 0, to_name),
          node.size() > 2 ? convert_from(node[2], 0, to_name) : std::vector<ast::Name>{}};
}

std::vector<ast::TypedName> typed_children(const Node& node) {
  std::vector<ast::TypedName> result;
  for (const auto& child : node.children) {
    if (child->tag == Tag::Typed) result.push_back(to_typed(*child));
  }
  return result;
}

void set_once(std::optional<ast::Expr>& formula, const Node& line) {
  if (formula) fail(line.span, "this formula is given twice", "add the two into one");
  formula = to_expr(line[0]);
}

void set_once(std::optional<ast::Formula>& formula, const Node& line) {
  if (formula) fail(line.span, "this formula is given twice", "add the two into one");
  formula = {to_expr(line[0]), to_expr(line[1])};
  if (formula->target.form != Form::Call || formula->target.operands.empty()) {
    fail(formula->target.span, "expected a name for the parameter, or one for each of its parts",
         "write `(x)` for a number, `(x[P])` for one for each member, or `(mean, variance)`");
  }
}

ast::Distribution to_distribution(const Node& node) {
  auto arguments = typed_children(node);
  const ast::TypedName value = arguments.back();
  arguments.pop_back();
  ast::Distribution result{to_name(node[0]), arguments, value};
  for (const auto& child : node.children.back()->children) {
    const Node& line = *child;
    if (line.tag == Tag::Require) result.requirements.push_back(to_expr(line[0]));
    if (line.tag == Tag::Increment) {
      result.increments.push_back({to_expr(line[0]), to_expr(line[1])});
    }
    if (line.tag == Tag::LogBase) set_once(result.log_base, line);
  }
  return result;
}

ast::Family to_family(const Node& node) {
  ast::Family result{to_name(node[0]), typed_children(node)};
  for (const auto& child : node.children.back()->children) {
    const Node& line = *child;
    if (line.tag == Tag::Stat) {
      std::ranges::copy(typed_children(line), std::back_inserter(result.statistics));
    }
    if (line.tag == Tag::LogDensity) set_once(result.log_density, line);
    if (line.tag == Tag::LogLikelihood) set_once(result.log_likelihood, line);
    if (line.tag == Tag::Require || line.tag == Tag::Support) {
      result.requirements.push_back(to_expr(line[0]));
    }
    if (line.tag == Tag::Support) result.supports.push_back(to_expr(line[0]));
    if (line.tag == Tag::Origin) {
      if (result.origin) fail(line.span, "a family has at most one `origin`");
      result.origin = {to_name(line[0]), to_expr(line[1])};
    }
    if (line.tag == Tag::Distribution) result.distributions.push_back(to_distribution(line));
    if (line.tag == Tag::Estimate) result.estimates.push_back({to_expr(line[0]), to_expr(line[1])});
    if (line.tag == Tag::LogMarginal) set_once(result.log_marginal, line);
  }
  return result;
}

ast::Param to_param(const Node& node) {
  const bool is_indexed = node[1].tag == Tag::Indices;
  const std::size_t value = is_indexed ? 2 : 1;
  ast::Param param{to_name(node[0]), to_expr(node[value])};
  if (node.size() > value + 1) param.prior = to_expr(node[value + 1]);
  if (is_indexed) param.plates = convert_from(node[1], 0, to_expr);
  return param;
}

ast::Plate to_plate(const Node& node) {
  ast::Plate result;
  for (const auto& child : node.children) {
    if (child->tag == Tag::Name) {
      result.names.push_back(to_name(*child));
    } else if (child->tag == Tag::Open) {
      result.open = true;
    } else {
      result.size = to_expr(*child);
    }
  }
  return result;
}

ast::Data to_data(const Node& node) {
  const Node& last = *node.children.back();
  return {to_name(node[0]), typed_children(node),
          last.tag == Tag::Key ? convert_from(last, 0, to_name) : std::vector<ast::Name>{}};
}

ast::Body to_body(const Node& node, std::size_t first = 0);

ast::For to_for(const Node& node) {
  return {convert_from(node[0], 0, to_name), node[0].span.text().starts_with('{'), to_expr(node[1]),
          node[2].tag == Tag::By ? std::optional(to_name(node[2][0])) : std::nullopt,
          to_body(*node.children.back())};
}

decltype(ast::Statement::node) to_statement(const Node& node) {
  switch (node.tag) {
    case Tag::Param: return to_param(node);
    case Tag::Plate: return to_plate(node);
    case Tag::Data: return to_data(node);
    case Tag::For: return to_for(node);
    case Tag::Draw:
    case Tag::Observe:
      return ast::Draw{node.tag == Tag::Observe, to_expr(node[0]), to_expr(node[1])};
    case Tag::Let: return ast::Let{to_name(node[0]), to_expr(node[1])};
    case Tag::If:
      return ast::If{to_expr(node[0]), to_body(node[1]),
                     node.size() > 2 ? to_body(node[2]) : ast::Body{}};
    case Tag::Count: return ast::Count{to_expr(node[0])};
    case Tag::Weight: return ast::Weight{to_name(node[0]), to_expr(node[1])};
    case Tag::Require: return ast::Require{to_expr(node[0])};
    case Tag::Given: return ast::Given{to_expr(node[0]), to_expr(node[1])};
    case Tag::Use: return ast::Use{to_name(node[0])};
    case Tag::Family: return to_family(node);
    case Tag::Distribution: return to_distribution(node);
    default: throw InternalError("the parse tree holds no statement here");
  }
}

void append_doc(std::string& doc, const Node& line) {
  std::string_view text = line.span.text();
  if (text.starts_with(' ')) text.remove_prefix(1);
  if (!doc.empty()) doc += '\n';
  doc += text;
}

ast::Body to_body(const Node& node, std::size_t first) {
  ast::Body body;
  std::string doc;
  for (const auto& child : node.from(first)) {
    if (child->tag == Tag::Doc) {
      append_doc(doc, *child);
    } else {
      body.push_back({to_statement(*child), child->span, std::exchange(doc, {})});
    }
  }
  return body;
}

/// What stands between the commas of a list, leaving aside a name before it and a body after it.
std::size_t count_items(const Node& node) {
  switch (node.tag) {
    case Tag::Call: return node.size() - 1;
    case Tag::Indices:
    case Tag::Tuple: return node.size();
    default:
      return std::ranges::count(node.children, Tag::Typed, &Node::tag) -
             (node.tag == Tag::Distribution ? 1 : 0);
  }
}

void check_sizes(const Node& node, int& statements) {
  if (count_items(node) > max_items) {
    fail(node.span, fmt::format("this has more than {} columns, arguments or indices", max_items),
         "put the items in rows of a table");
  }
  const bool holds_statements = node.tag == Tag::Root || node.tag == Tag::Body;
  for (const auto& child : node.children) {
    if (holds_statements && child->tag != Tag::Doc && ++statements > max_statements) {
      fail(child->span, "this file has more than " + counted(max_statements, "statement"),
           "write a loop in place of statements that repeat");
    }
    check_sizes(*child, statements);
  }
}

}  // namespace

void fail_too_deep(const Span& span) {
  fail(span, fmt::format("this nests more than {} levels deep", max_nesting),
       "name its parts with `let`");
}

ast::File parse(Source source) {
  if (source.text.size() > max_file_bytes) {
    fail_in_file(source.name, 0, "a model file has at most " + counted(max_file_bytes, "byte"),
                 "data go in files of their own, which `--data` names");
  }
  ast::File file{std::make_shared<const Source>(std::move(source)), {}, {}};
  grammar::Input input(file.source);
  const auto root = tao::pegtl::parse_tree::parse<grammar::File, Node, Selector>(input);
  input.faults.raise();
  if (!root) throw InternalError("the grammar failed without a message");
  int statements = 0;
  check_sizes(*root, statements);

  // The first unbroken run of `##` lines documents the model.
  std::size_t first = 0;
  const auto continues = [&](const Node& line) {
    if (line.tag != Tag::Doc) return false;
    return first == 0 ||
           std::ranges::count((*root)[first - 1].span.through(line.span).text(), '\n') == 1;
  };
  for (; first < root->size() && continues((*root)[first]); ++first) {
    append_doc(file.doc, (*root)[first]);
  }
  file.statements = to_body(*root, first);
  return file;
}

ast::Conditional parse_conditional(Source source) {
  grammar::Input input(std::make_shared<const Source>(std::move(source)));
  input.open_brackets = 1;
  input.allows_powers = true;
  const auto root = tao::pegtl::parse_tree::parse<grammar::Conditional, Node, Selector>(input);
  if (!root) throw InternalError("the grammar failed without a message");
  ast::Conditional conditional{{}, to_expr(*root->children.back())};
  for (const auto& target : root->from(0).first(root->size() - 1)) {
    conditional.targets.push_back({to_expr((*target)[0]), std::nullopt});
    if (target->size() > 1) conditional.targets.back().candidate = to_name((*target)[1]);
  }
  return conditional;
}

}  // namespace gtm
