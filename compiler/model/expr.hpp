// Typed expressions: immutable, shared values that every later stage reads, rewrites and prints.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gtm {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

enum class Kind : std::uint8_t {
  Bool,
  Int,
  Real,
  Member,      ///< Of the plate `of`.
  Row,         ///< Of the table `of`.
  MemberPair,  ///< Two members of the plate `of`, in no order.
  RowPair,     ///< Two distinct rows in one group of the grouping `of`.
  Level,       ///< One of the distinct values in a column of whole numbers; see `level_type`.
};

struct Type {
  Kind kind = Kind::Real;
  int of = -1;

  [[nodiscard]] bool is_number() const { return kind <= Kind::Real; }
  [[nodiscard]] bool is_whole() const { return kind <= Kind::Int; }
  /// Whether its values can be counted 0, 1, 2, ..., and so can index an array.
  [[nodiscard]] bool is_finite() const { return kind != Kind::Int && kind != Kind::Real; }
  auto operator<=>(const Type&) const = default;
};

constexpr Type bool_type{Kind::Bool};
constexpr Type int_type{Kind::Int};
constexpr Type real_type{Kind::Real};

/// The order is that of terms in a simplified sum: counts come first and numbers last.
enum class Op : std::uint8_t {
  Stat,       ///< Field `slot` of tally `id`, at the cell that the operands name.
  Field,      ///< Field `id` of whichever cell a term is applied to.
  Point,      ///< Part `id` of a parameter being integrated out; for -1, a number kept as written.
  Latent,     ///< Latent variable `id`, at the operands.
  Given,      ///< What `given` holds that latent at, or -1.
  Variable,   ///< See Role.
  Column,     ///< Column `id` of the row operand.
  Level,      ///< Which of its distinct values that column holds there.
  AtLevel,    ///< The number that a Level stands for.
  Lookup,     ///< The row of table `id` whose key is the operands, or -1.
  First,      ///< Whether a row opens its group in grouping `id`.
  Last,       ///< Whether it closes it.
  Prev,       ///< The row before it in its group; the first row's is itself.
  Next,       ///< The row after it; the last row's is itself.
  Has,        ///< Whether table `id` has a row with the operands in some columns; see `has_row`.
  Tabulated,  ///< Sum or origin number `id` that the database has computed, at the operands.
  Vacancy,    ///< The `slot`-th unused member of open plate `id`.
  Touched,    ///< Whether scratch tally `id` holds the cell that the operands name.
  Pair,       ///< Two members or rows that are known to be in order.
  Unordered,  ///< Two members in either order.
  Sum,        ///< Operands: guard, body, and the variables summed over.
  Add,
  Mul,
  Div,
  Half,  ///< Of an even number, it is still whole.
  Min,
  Max,
  Equal,
  Less,
  And,
  Or,
  Not,
  Select,
  Exp,
  Log,
  LogGamma,
  LogRising,  ///< log of x (x + 1) ... (x + n - 1)
  LogPower,   ///< n log x, and 0 when x is 0: zeros are counted apart, by Tally::violation.
  Size,       ///< Of plate `id`.
  Param,      ///< Param `id`; a list is indexed by the operands.
  Number,
};

/// Who binds a variable. A variable is identified by its role and its number within the role.
enum class Role : std::uint8_t {
  Loop,       ///< A loop of the model, numbered by depth.
  Other,      ///< A loop over the rows that the variable being resampled affects.
  Candidate,  ///< A value that the variable being resampled may take.
  Value,      ///< What a parameter's distribution gives.
  Summed,     ///< A `sum` in a family, numbered by depth.
  Class,      ///< An axis of the histogram behind a loop over pairs.
  Group,      ///< A key by which affected rows are grouped.
  Element,    ///< A variable that a pass introduces, such as an input of a ParamTerm.
};
constexpr int role_count = 8;

class Expr;
using Exprs = std::vector<Expr>;

class Expr {
 public:
  struct Node {
    Op op = Op::Number;
    Type type;
    int id = 0;
    int slot = 0;
    double number = 0;
    std::string name;  ///< For printing only; it plays no part in comparisons.
    Exprs operands;
  };

  /// The number 0.
  Expr();
  Expr(int value);  // NOLINT(google-explicit-constructor): lets formulas read `n + 1`.
  explicit Expr(Node node);

  [[nodiscard]] const Node& node() const { return shared_->node; }
  [[nodiscard]] Op op() const { return node().op; }
  [[nodiscard]] Type type() const { return node().type; }
  [[nodiscard]] int id() const { return node().id; }
  [[nodiscard]] int slot() const { return node().slot; }
  [[nodiscard]] double number() const { return node().number; }
  [[nodiscard]] const std::string& name() const { return node().name; }
  [[nodiscard]] const Exprs& operands() const { return node().operands; }
  [[nodiscard]] const Expr& operator[](std::size_t i) const { return operands().at(i); }
  /// The number of nodes when written out in full, which sharing can make astronomical.
  [[nodiscard]] double node_count() const { return shared_->node_count; }

  [[nodiscard]] bool is(Op other) const { return op() == other; }
  [[nodiscard]] bool is_number(double value) const { return is(Op::Number) && number() == value; }
  [[nodiscard]] bool is_true() const { return is_number(1); }
  [[nodiscard]] bool is_false() const { return is_number(0); }
  [[nodiscard]] bool is_variable(Role role) const {
    return is(Op::Variable) && slot() == static_cast<int>(role);
  }

  /// The same node over other operands.
  [[nodiscard]] Expr with(Exprs operands) const;

  /// Structural: two expressions are equal when they are written alike.
  friend std::strong_ordering operator<=>(const Expr& a, const Expr& b);
  friend bool operator==(const Expr& a, const Expr& b) { return std::is_eq(a <=> b); }

 private:
  struct Shared {
    Node node;
    double node_count;
  };
  std::shared_ptr<const Shared> shared_;
};

/// Loops and a condition: every combination of the variables' values for which the guard holds.
struct Scope {
  Exprs variables;
  Expr guard;

  Scope(Exprs variables = {});  // NOLINT(google-explicit-constructor)
  Scope(Exprs variables, Expr guard) : variables(std::move(variables)), guard(std::move(guard)) {}
};

// Factories. None of them simplifies.

Expr number(double value);
Expr boolean(bool value);
Expr constant(Type type, double value);
Expr variable(Role role, int index, Type type, std::string name);
Expr named(Op op, int id, Type type, std::string name, Exprs operands = {}, int slot = 0);
/// An operator or function, whose type follows from its operands.
Expr make(Op op, Exprs operands);
Expr sum(const Scope& scope, const Expr& body);
/// For each column of a table, the value that a row must hold there, if any. There are at most
/// `max_pattern_columns`, and the values are members or bools.
using RowPattern = std::vector<std::optional<Expr>>;
constexpr std::size_t max_pattern_columns = 30;
Expr has_row(int table, std::string name, const RowPattern& pattern);
RowPattern pattern_of_row(const Expr& has);
/// The scope of a Sum.
Scope scope_of(const Expr& sum);

Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator&&(const Expr& a, const Expr& b);
Expr operator||(const Expr& a, const Expr& b);
Expr operator!(const Expr& a);
Expr equal(const Expr& a, const Expr& b);
Expr less(const Expr& a, const Expr& b);
Expr select(const Expr& condition, const Expr& then, const Expr& otherwise);

// Walking and rewriting.

using Predicate = std::function<bool(const Expr&)>;
using Rewrite = std::function<Expr(const Expr&)>;
using Substitution = std::map<Expr, Expr>;

bool mentions(const Expr& expr, const Predicate& test);
bool mentions(const Expr& expr, Op op);
bool mentions(const Expr& expr, Role role);
bool mentions_any(const Expr& expr, const Exprs& parts);
/// The distinct parts of `expr` that pass `test`, outermost first.
Exprs collect(const Expr& expr, const Predicate& test);
/// The variables that no Sum inside `expr` binds.
Exprs free_variables(const Expr& expr);
/// Whether `expr` is fixed once the data and its variables are.
bool is_data_only(const Expr& expr);
/// The parts of a conjunction; none for `true`.
Exprs conjuncts(const Expr& condition);
Expr conjunction(const Exprs& conditions);

Exprs map(const Exprs& exprs, const Rewrite& rewrite);
/// Replaces the outermost parts for which `replacement` gives something, in one pass.
Expr replace(const Expr& expr, const std::function<std::optional<Expr>(const Expr&)>& replacement);
Expr substitute(const Expr& expr, const Substitution& substitution);
/// Maps `from[i]` to `to[i]`. A Pair in `from` binds its two variables to the lower and the higher.
Substitution pair_up(const Exprs& from, const Exprs& to);
/// The lower (0) or higher (1) half of a Pair or Unordered.
Expr half_of(const Expr& pair, int half);

bool contains(const Exprs& exprs, const Expr& expr);
Exprs sorted(Exprs exprs);
Exprs concat(Exprs first, const Exprs& second);

/// Whether it reads a latent, or data that are kept by row.
inline bool reads_row(const Expr& e) { return e.op() >= Op::Latent && e.op() <= Op::Next; }

}  // namespace gtm
