#include "compiler/codegen/param_histograms.hpp"

namespace gtm {
namespace {

using ir::Value;

Value emit_hash(ir::Builder& builder, const std::vector<Value>& reals) {
  constexpr std::int64_t odd_multiplier = 0x2545F4914F6CDD1D;
  // Small whole numbers differ only in their high bits, which a product alone would discard.
  const auto fold = [&](Value bits) {
    return bits ^ combine(ir::Binary::UnsignedShr, bits, builder.integer(32));
  };
  Value hash = builder.integer(0);
  for (const Value& real : reals) {
    hash = fold(fold(hash ^ real.bits_as(Scalar::I64)) * builder.integer(odd_multiplier));
  }
  return hash;
}

void bind_inputs(Emitter& emit, const ParamTerm& term, const ir::Array& rows, Value row,
                 std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) {
    const Expr& input = term.input_variables[i];
    const Value value = rows.load(row * term.get_row_width() + (1 + i));
    emit.bind(input, value.to(emit.plan().ranges.scalar_of(input)));
  }
}

}  // namespace

Value emit_param_histogram(Emitter& emit, const ParamTerm& term, const ir::Arguments& arguments) {
  ir::Builder& builder = emit.builder();
  const ir::Array& table = arguments.numbers;
  const Value mask = arguments.end - 1;
  const ir::Variable row_count(builder.integer(0));
  emit.for_each(term.scope, [&] {
    std::vector<Value> inputs;
    inputs.reserve(term.inputs.size());
    for (const Expr& input : term.inputs) inputs.push_back(emit(input).to(Scalar::F64));
    const ir::Variable slot(emit_hash(builder, inputs) & mask);
    const auto get_offset = [&](std::size_t column) {
      return *slot * term.get_row_width() + column;
    };
    builder.while_loop(
        [&] {
          Value differs = builder.constant(Scalar::Bool, 0);
          for (std::size_t i = 0; i < inputs.size(); ++i) {
            differs = differs | !equal(table.load(get_offset(1 + i)), inputs[i]);
          }
          return differs & (table.load(get_offset(0)) > 0);
        },
        [&] { slot.set((*slot + 1) & mask); });
    const Value multiplicity = table.load(get_offset(0));
    table.store(get_offset(0), multiplicity + 1);
    builder.if_rare(equal(multiplicity, 0), [&] {
      for (std::size_t i = 0; i < inputs.size(); ++i) table.store(get_offset(1 + i), inputs[i]);
      row_count.add(1);
      builder.return_if(*row_count * 2 > arguments.end, builder.integer(0));
    });
  });
  return builder.integer(1);
}

Value emit_param_density(Emitter& emit, const ParamTerm& term, const ir::Arguments& arguments) {
  const ir::Array& rows = arguments.numbers;
  bind_inputs(emit, term, rows, arguments.begin, 0, term.group_input_count);
  // The emitter reuses these inside the loop.
  replace(term.body, [&](const Expr& e) {
    return e.is(Op::Sum) ? (emit(e), std::optional(e)) : std::nullopt;
  });
  const ir::Variable total(emit.builder().constant(Scalar::F64, 0));
  emit.builder().for_range(arguments.begin, arguments.end, [&](Value row) {
    const Emitter::Frame frame(emit);
    bind_inputs(emit, term, rows, row, term.group_input_count, term.inputs.size());
    total.add(rows.load(row * term.get_row_width()) * emit.real(term.body));
  });
  return *total;
}

}  // namespace gtm
