#include "compiler/analyse/mentions.hpp"

#include <algorithm>
#include <span>

namespace gtm {
namespace {

using Form = ast::Expr::Form;

struct Mentions {
  std::vector<ast::Name> declared;
  NamesRead read;
  std::vector<const ast::Body*> bodies;

  explicit Mentions(const ast::Statement& statement) {
    std::visit([this](const auto& node) { add(node); }, statement.node);
  }

  void reads(const ast::Expr& expr) {
    if (expr.form == Form::Name && expr.text != "true" && expr.text != "false" &&
        expr.text != "_") {
      read.values.insert(expr.text);
    }
    if (expr.form == Form::Call) read.calls.insert(expr.text);
    for (const ast::Expr& operand : expr.operands) reads(operand);
    for (const ast::Expr& operand : expr.operands) {
      if (operand.form == Form::Binder) read.values.erase(operand.text);
    }
  }

  void declares(const ast::Expr& target) {
    if (target.form == Form::Name) {
      declared.push_back({target.text, target.span});
    } else if (target.form == Form::Tuple) {
      for (const ast::Expr& part : target.operands) declares(part);
    } else if (target.form == Form::Index) {
      declares(target.operands[0]);
      for (const ast::Expr& index : std::span(target.operands).subspan(1)) reads(index);
    } else {
      reads(target);
    }
  }

  void add(const ast::Param& param) {
    declared = {param.name};
    reads(param.value);
    for (const ast::Expr& plate : param.plates) reads(plate);
    if (param.prior) reads(*param.prior);
  }
  void add(const ast::Plate& plate) {
    declared = plate.names;
    if (plate.size) reads(*plate.size);
  }
  void add(const ast::Data& data) {
    declared = {data.name};
    for (const ast::TypedName& column : data.columns) {
      if (column.is("int") || column.is("real") || column.is("bool")) continue;
      read.values.insert(column.type[0].text);
    }
  }
  void add(const ast::For& loop) {
    declared = loop.variables;
    reads(loop.range);
    bodies = {&loop.body};
  }
  void add(const ast::Draw& draw) {
    draw.observed ? reads(draw.target) : declares(draw.target);
    reads(draw.distribution);
  }
  void add(const ast::Let& let) {
    declared = {let.name};
    reads(let.value);
  }
  void add(const ast::If& branch) {
    reads(branch.condition);
    bodies = {&branch.then, &branch.otherwise};
  }
  void add(const ast::Count& count) { declares(count.cell); }
  void add(const ast::Weight& weight) {
    read.values.insert(weight.parameter.text);
    reads(weight.power);
  }
  void add(const ast::Given& given) {
    reads(given.target);
    reads(given.value);
  }
  void add(const ast::Require& require) { reads(require.condition); }
  void add(const ast::Use& /*use*/) {}
  void add(const ast::Family& family) { declared = {family.name}; }
  void add(const ast::Distribution& distribution) { declared = {distribution.name}; }
};

}  // namespace

std::vector<ast::Name> names_declared(const ast::Statement& statement) {
  return Mentions(statement).declared;
}

std::vector<ast::Name> names_declared_within(const ast::Statement& statement) {
  Mentions mentions(statement);
  for (const ast::Body* body : mentions.bodies) {
    for (const ast::Statement& inner : *body) {
      std::ranges::move(names_declared_within(inner), std::back_inserter(mentions.declared));
    }
  }
  return std::move(mentions.declared);
}

NamesRead names_read(const ast::Statement& statement) { return Mentions(statement).read; }

}  // namespace gtm
