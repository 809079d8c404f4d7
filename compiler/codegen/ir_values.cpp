// Constants, conversions and arithmetic.
#include <llvm/TargetParser/Host.h>

#include <numeric>

#include "compiler/codegen/ir_state.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm::ir {
namespace {

llvm::IRBuilder<>& emitter(const Value& value) { return value.builder->state().emit; }

llvm::Type* type_of(const Value& value) {
  return value.builder->state().type_of(value.type, value.lanes);
}

Value with_raw(Value value, llvm::Value* raw, Scalar type) {
  return {value.builder, raw, type, value.lanes};
}

void unify(Value& a, Value& b) {
  const Scalar type = std::max(a.type, b.type);
  const int lanes = std::max(a.lanes, b.lanes);
  a = a.to(type).broadcast(lanes);
  b = b.to(type).broadcast(lanes);
}

Value apply(llvm::Intrinsic::ID function, Value x) {
  return with_raw(x, emitter(x).CreateUnaryIntrinsic(function, x.raw), x.type);
}

/// Before AVX-512, x86 converts 64-bit integers to doubles one lane at a time.
bool converts_by_lane() {
  static const auto features = llvm::sys::getHostCPUFeatures();
  return features.contains("avx512dq") && !features.lookup("avx512dq");
}

/// Each half is put in the mantissa of a large double. Only their sum is rounded.
Value to_double_by_halves(Value x) {
  const auto bits = [&](std::int64_t pattern) { return x.builder->integer(pattern); };
  const Value low = (x & bits(0xffffffff)) | bits(0x4330000000000000);
  const Value high =
      combine(Binary::Xor, combine(Binary::UnsignedShr, x, bits(32)), bits(0x4530000080000000));
  return (high.bits_as(Scalar::F64) - (0x1p84 + 0x1p63 + 0x1p52)) + low.bits_as(Scalar::F64);
}

}  // namespace

Value Builder::constant(Scalar type, double number) {
  if (type < Scalar::F32) return integer(static_cast<std::int64_t>(number), type);
  return {this, llvm::ConstantFP::get(state_->type_of(type), number), type};
}

Value Builder::integer(std::int64_t number, Scalar type) {
  return {this, llvm::ConstantInt::get(state_->type_of(type), number, type != Scalar::Bool), type};
}

Value Builder::lane_numbers(int lanes) {
  if (lanes == 1) return integer(0, Scalar::I32);
  std::vector<std::uint32_t> numbers(lanes);
  std::iota(numbers.begin(), numbers.end(), 0);
  return {this, llvm::ConstantDataVector::get(state_->module.getContext(), numbers), Scalar::I32,
          lanes};
}

Value Value::like(double number) const { return builder->constant(type, number); }

Value Value::to(Scalar other) const {
  if (other == type) return *this;
  if (other == Scalar::Bool) return !equal(*this, 0);
  if (type == Scalar::I64 && other == Scalar::F64 && lanes > 1 && converts_by_lane()) {
    return to_double_by_halves(*this);
  }
  llvm::Type* target = builder->state().type_of(other, lanes);
  const auto cast = llvm::CastInst::getCastOpcode(raw, type != Scalar::Bool, target, true);
  return with_raw(*this, emitter(*this).CreateCast(cast, raw, target), other);
}

Value Value::bits_as(Scalar other) const {
  return with_raw(*this, emitter(*this).CreateBitCast(raw, builder->state().type_of(other, lanes)),
                  other);
}

Value Value::broadcast(int count) const {
  if (lanes == count) return *this;
  if (lanes != 1) throw InternalError("vectors of different widths met");
  return {builder, emitter(*this).CreateVectorSplat(count, raw), type, count};
}

Value Value::lane(Value index) const {
  return lanes == 1 ? *this
                    : Value{builder, emitter(*this).CreateExtractElement(raw, index.raw), type, 1};
}

Value Value::shuffle(const std::vector<int>& sources) const {
  std::vector<int> mask = sources;
  std::ranges::replace_if(mask, [](int source) { return source < 0; }, lanes);
  llvm::Value* zeros = llvm::Constant::getNullValue(raw->getType());
  return {builder, emitter(*this).CreateShuffleVector(raw, zeros, mask), type,
          static_cast<int>(mask.size())};
}

std::optional<std::int64_t> Value::known() const {
  const auto* constant = lanes == 1 ? llvm::dyn_cast<llvm::ConstantInt>(raw) : nullptr;
  return constant != nullptr ? std::optional(constant->getSExtValue()) : std::nullopt;
}

Value combine(Binary op, Value a, Value b) {
  const bool is_arithmetic = op <= Binary::Rem || op == Binary::Less || op == Binary::LessEqual;
  if (is_arithmetic && a.type == Scalar::Bool) a = a.to(Scalar::I32);
  unify(a, b);
  auto& emit = emitter(a);
  const bool real = a.is_real();
  const auto number = [&](llvm::Value* raw) { return with_raw(a, raw, a.type); };
  const auto compare = [&](llvm::CmpInst::Predicate of_reals, llvm::CmpInst::Predicate of_whole) {
    return with_raw(a, emit.CreateCmp(real ? of_reals : of_whole, a.raw, b.raw), Scalar::Bool);
  };
  using llvm::CmpInst;
  switch (op) {
    case Binary::Add:
      return number(real ? emit.CreateFAdd(a.raw, b.raw) : emit.CreateAdd(a.raw, b.raw));
    case Binary::Sub:
      return number(real ? emit.CreateFSub(a.raw, b.raw) : emit.CreateSub(a.raw, b.raw));
    case Binary::Mul:
      return number(real ? emit.CreateFMul(a.raw, b.raw) : emit.CreateMul(a.raw, b.raw));
    case Binary::Div:
      return number(real ? emit.CreateFDiv(a.raw, b.raw) : emit.CreateUDiv(a.raw, b.raw));
    case Binary::Rem: return number(emit.CreateURem(a.raw, b.raw));
    case Binary::And: return number(emit.CreateAnd(a.raw, b.raw));
    case Binary::Or: return number(emit.CreateOr(a.raw, b.raw));
    case Binary::Xor: return number(emit.CreateXor(a.raw, b.raw));
    case Binary::UnsignedShr: return number(emit.CreateLShr(a.raw, b.raw));
    case Binary::Shl: return number(emit.CreateShl(a.raw, b.raw));
    case Binary::Shr: return number(emit.CreateAShr(a.raw, b.raw));
    case Binary::Min: return select(a < b, a, b);
    case Binary::Max: return select(a > b, a, b);
    case Binary::Equal: return compare(CmpInst::FCMP_OEQ, CmpInst::ICMP_EQ);
    case Binary::Less: return compare(CmpInst::FCMP_OLT, CmpInst::ICMP_SLT);
    case Binary::LessEqual: return compare(CmpInst::FCMP_OLE, CmpInst::ICMP_SLE);
    case Binary::Below: return compare(CmpInst::FCMP_OLT, CmpInst::ICMP_ULT);
  }
  throw InternalError("unknown operator");
}

Value select(Value condition, Value then, Operand otherwise) {
  Value other = otherwise.beside(then);
  then = then.broadcast(std::max(then.lanes, condition.lanes));
  unify(then, other);
  llvm::Value* chosen = emitter(then).CreateSelect(condition.raw, then.raw, other.raw);
  // Conditions here follow the data, so the back end must not turn them into branches.
  if (auto* instruction = llvm::dyn_cast<llvm::SelectInst>(chosen)) {
    instruction->setMetadata(llvm::LLVMContext::MD_unpredictable,
                             llvm::MDBuilder(chosen->getContext()).createUnpredictable());
  }
  return with_raw(then, chosen, then.type);
}

Value multiply_add(Value a, Operand b, Operand c) {
  Value factor = b.beside(a);
  Value addend = c.beside(a);
  unify(a, factor);
  unify(a, addend);
  unify(a, factor);
  return with_raw(a,
                  emitter(a).CreateIntrinsic(llvm::Intrinsic::fmuladd, {type_of(a)},
                                             {a.raw, factor.raw, addend.raw}),
                  a.type);
}

Value sqrt(Value x) { return apply(llvm::Intrinsic::sqrt, x); }

Value count_from(Value first, int lanes) {
  return first.builder->lane_numbers(lanes) + first.to(Scalar::I32);
}

Value lane_bits(Value condition) {
  auto& emit = emitter(condition);
  llvm::Value* bits = emit.CreateBitCast(condition.raw, emit.getIntNTy(condition.lanes));
  return {condition.builder, emit.CreateZExt(bits, emit.getInt32Ty()), Scalar::I32, 1};
}

Value count_lanes(Value condition) { return apply(llvm::Intrinsic::ctpop, lane_bits(condition)); }

Value any(Value condition) {
  return condition.lanes == 1 ? condition : lane_bits(condition).to(Scalar::Bool);
}

Value lowest_bit(Value bits) {
  auto& emit = emitter(bits);
  return with_raw(bits, emit.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bits.raw, emit.getTrue()),
                  bits.type);
}

Value across_lanes(Binary op, Value value) {
  for (int distance = 1; distance < value.lanes; distance *= 2) {
    std::vector<int> partners(value.lanes);
    for (int i = 0; i < value.lanes; ++i) partners[i] = i ^ distance;
    value = combine(op, value, value.shuffle(partners));
  }
  return value;
}

}  // namespace gtm::ir
