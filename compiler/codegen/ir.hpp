// A thin layer over LLVM's IRBuilder: typed values with operators, and loops as lambdas, so that a
// kernel reads like the code it emits. Scalars broadcast to vectors, and narrow types widen.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/plan/layout.hpp"

namespace llvm {
class MDNode;
class Module;
class Value;
}  // namespace llvm

namespace gtm::ir {

class Builder;

struct Value {
  Builder* builder = nullptr;
  llvm::Value* raw = nullptr;
  Scalar type = Scalar::I32;
  int lanes = 1;

  [[nodiscard]] bool is_real() const { return type >= Scalar::F32; }
  /// A constant of this value's scalar type.
  [[nodiscard]] Value like(double number) const;
  /// The same number in another type; a bool is 0 or 1.
  [[nodiscard]] Value to(Scalar other) const;
  /// The same bits in another type of the same width.
  [[nodiscard]] Value bits_as(Scalar other) const;
  [[nodiscard]] Value broadcast(int count) const;
  [[nodiscard]] Value lane(Value index) const;
  /// Lane i of the result is lane `sources[i]` of this value, or 0 where that is negative.
  [[nodiscard]] Value shuffle(const std::vector<int>& sources) const;
  /// Its value, if it is a whole scalar that is known now.
  [[nodiscard]] std::optional<std::int64_t> known() const;
};

enum class Binary : std::uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  And,
  Or,
  Xor,
  Shl,
  Shr,
  UnsignedShr,
  Min,
  Max,
  Equal,
  Less,
  LessEqual,
  Below
};
Value combine(Binary op, Value a, Value b);

/// A Value, or a number that takes the type of the Value beside it.
struct Operand {
  Operand(Value value) : value(value) {}  // NOLINT(google-explicit-constructor)
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Operand(Number number)  // NOLINT(google-explicit-constructor)
      : number(static_cast<double>(number)) {}
  [[nodiscard]] Value beside(const Value& other) const {
    return value.raw != nullptr ? value : other.like(number);
  }

  Value value;
  double number = 0;
};

inline Value operator+(Value a, Operand b) { return combine(Binary::Add, a, b.beside(a)); }
inline Value operator-(Value a, Operand b) { return combine(Binary::Sub, a, b.beside(a)); }
inline Value operator*(Value a, Operand b) { return combine(Binary::Mul, a, b.beside(a)); }
/// Whole numbers are divided as if neither were negative.
inline Value operator/(Value a, Operand b) { return combine(Binary::Div, a, b.beside(a)); }
inline Value operator%(Value a, Operand b) { return combine(Binary::Rem, a, b.beside(a)); }
inline Value operator&(Value a, Operand b) { return combine(Binary::And, a, b.beside(a)); }
inline Value operator|(Value a, Operand b) { return combine(Binary::Or, a, b.beside(a)); }
inline Value operator^(Value a, Operand b) { return combine(Binary::Xor, a, b.beside(a)); }
inline Value operator<<(Value a, Operand b) { return combine(Binary::Shl, a, b.beside(a)); }
inline Value operator>>(Value a, Operand b) { return combine(Binary::Shr, a, b.beside(a)); }
inline Value operator<(Value a, Operand b) { return combine(Binary::Less, a, b.beside(a)); }
inline Value operator>(Value a, Operand b) { return combine(Binary::Less, b.beside(a), a); }
inline Value operator<=(Value a, Operand b) { return combine(Binary::LessEqual, a, b.beside(a)); }
inline Value equal(Value a, Operand b) { return combine(Binary::Equal, a, b.beside(a)); }
/// 0 <= a < b, for whole numbers.
inline Value below(Value a, Operand b) { return combine(Binary::Below, a, b.beside(a)); }
/// Where `a` is NaN, these give `b`.
inline Value min(Value a, Operand b) { return combine(Binary::Min, a, b.beside(a)); }
inline Value max(Value a, Operand b) { return combine(Binary::Max, a, b.beside(a)); }
inline Value operator!(Value a) { return equal(a, 0); }

Value select(Value condition, Value then, Operand otherwise);
/// a * b + c, fused where the target can.
Value multiply_add(Value a, Operand b, Operand c);
Value sqrt(Value x);
/// `first`, `first` + 1, ..., in 32 bits.
Value count_from(Value first, int lanes);
/// A bool's lanes as the bits of one number.
Value lane_bits(Value condition);
/// The number of lanes of a bool that hold.
Value count_lanes(Value condition);
/// Whether any lane of a bool holds.
Value any(Value condition);
/// The position of the lowest bit that is set, in a number that is not 0.
Value lowest_bit(Value bits);
/// The combination of all lanes, in every lane.
Value across_lanes(Binary op, Value value);

/// Memory that no other Array overlaps.
struct Array {
  Builder* builder = nullptr;
  llvm::Value* base = nullptr;
  llvm::MDNode* alias_tag = nullptr;
  Scalar element = Scalar::I32;

  /// One value for each lane of `index`. Only the first `live` lanes need be right.
  [[nodiscard]] Value gather(Value index, int live) const;
  /// The same for all lanes, by one instruction where there is one.
  [[nodiscard]] Value gather_at_once(Value index) const;
  void prefetch(Value index) const;
  /// `lanes` values side by side, from a scalar index.
  [[nodiscard]] Value load(Operand index, int lanes = 1) const;
  /// Stores all the value's lanes side by side.
  void store(Operand index, Operand value) const;
};

/// A value that loops and branches can update; it ends up in a register.
class Variable {
 public:
  explicit Variable(Value initial);
  [[nodiscard]] Value operator*() const { return cell_.load(0, lanes_); }
  void set(Operand value) const;
  void add(Operand value) const { set(**this + value); }

 private:
  Array cell_;
  int lanes_;
};

/// The one signature that all compiled routines share.
using Routine = double (*)(std::byte* memory, std::byte* local, std::int64_t begin,
                           std::int64_t end, double* numbers, double inverse_temperature);

struct Arguments {
  Value begin;
  Value end;
  Array numbers;
  Value inverse_temperature;
};

/// While this is not 0, routines return early from long loops and leave their memory inconsistent.
using InterruptFlag = std::atomic<std::int32_t>;

/// Data that compiled code refers to by name.
struct Symbol {
  std::string name;
  const void* address;
};

class Builder {
 public:
  using Body = std::function<void()>;

  /// Names of symbols start with `prefix`, which keeps the modules of one JIT apart.
  Builder(llvm::Module& module, std::string prefix);
  ~Builder();
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  /// Defines a Routine; it returns what `body` gives.
  void define(const std::string& name, const std::function<Value(const Arguments&)>& body);
  /// Calls a function of doubles that is kept out of line, and defined by `body` on first use.
  Value call(const std::string& name, std::vector<Value> operands,
             const std::function<Value(const std::vector<Value>&)>& body);

  Value constant(Scalar type, double number);
  Value integer(std::int64_t number, Scalar type = Scalar::I64);
  /// 0, 1, 2, ...
  Value lane_numbers(int lanes);

  /// A buffer of the chain's memory.
  Array array(const Buffer& buffer);
  /// Data that outlive the compiled code and never change.
  Array constant_array(const std::string& name, Scalar element, const void* data);
  /// Whether the flag is set. Another thread may set it while the routine runs.
  Value load_flag(const InterruptFlag& flag);
  /// `count` scalars, or one vector of `lanes`.
  Array stack_array(Scalar element, std::int64_t count, int lanes = 1);
  void zero(const Buffer& buffer);

  void for_range(Operand begin, Value end, const std::function<void(Value)>& body);
  /// As for_range from 0, but written out when the count is known and at most `unroll`.
  void repeat(Value count, int unroll, const std::function<void(Value)>& body);
  void while_loop(const std::function<Value()>& condition, const Body& body);
  /// Runs `body`, and again for as long as it gives true, which is rare.
  void retry(const std::function<Value()>& body);
  /// Visits the position of each bit that is set, from the lowest.
  void for_each_bit(Value bits, const std::function<void(Value)>& visit);
  void if_then(Value condition, const Body& then, const Body& otherwise = nullptr);
  /// As if_then, for a condition that almost never holds.
  void if_rare(Value condition, const Body& then, const Body& otherwise = nullptr);
  /// Leaves the routine with `result` when `condition` holds.
  void return_if(Value condition, Value result);

  [[nodiscard]] const std::vector<Symbol>& symbols() const;

  struct State;
  [[nodiscard]] State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace gtm::ir
