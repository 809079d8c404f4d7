// Functions, loops and branches.
#include "compiler/codegen/ir_state.hpp"

namespace gtm::ir {

Builder::Builder(llvm::Module& module, std::string prefix)
    : state_(std::make_unique<State>(module, std::move(prefix))) {}

Builder::~Builder() = default;

void Builder::define(const std::string& name, const std::function<Value(const Arguments&)>& body) {
  auto& emit = state_->emit;
  auto* type = llvm::FunctionType::get(emit.getDoubleTy(),
                                       {emit.getPtrTy(), emit.getPtrTy(), emit.getInt64Ty(),
                                        emit.getInt64Ty(), emit.getPtrTy(), emit.getDoubleTy()},
                                       false);
  llvm::Function* function = state_->start(name, type, llvm::Function::ExternalLinkage);
  constexpr std::array names = {"memory", "local",   "begin",
                                "end",    "numbers", "inverse_temperature"};
  for (llvm::Argument& argument : function->args()) argument.setName(names.at(argument.getArgNo()));
  for (const unsigned memory : {0, 1}) {
    function->addParamAttr(memory, llvm::Attribute::NoAlias);
    function->addParamAttr(memory, llvm::Attribute::getWithAlignment(
                                       emit.getContext(), llvm::Align(buffer_alignment)));
  }
  state_->memory = function->getArg(0);
  state_->local = function->getArg(1);
  const Value result = body({{this, function->getArg(2), Scalar::I64},
                             {this, function->getArg(3), Scalar::I64},
                             {this, function->getArg(4), state_->alias_tag("numbers"), Scalar::F64},
                             {this, function->getArg(5), Scalar::F64}});
  emit.CreateRet(result.to(Scalar::F64).raw);
}

Value Builder::call(const std::string& name, std::vector<Value> operands,
                    const std::function<Value(const std::vector<Value>&)>& body) {
  const int lanes = std::ranges::max(operands, {}, &Value::lanes).lanes;
  std::vector<llvm::Value*> passed;
  passed.reserve(operands.size());
  for (const Value& operand : operands) {
    passed.push_back(operand.to(Scalar::F64).broadcast(lanes).raw);
  }

  const std::string full_name = name + ".x" + std::to_string(lanes);
  llvm::Function* function = state_->module.getFunction(full_name);
  if (function == nullptr) {
    const llvm::IRBuilderBase::InsertPointGuard resume(state_->emit);
    llvm::Type* number = state_->type_of(Scalar::F64, lanes);
    function = state_->start(
        full_name, llvm::FunctionType::get(number, std::vector(operands.size(), number), false),
        llvm::Function::InternalLinkage);
    function->setDoesNotAccessMemory();
    function->setWillReturn();
    for (unsigned i = 0; i < operands.size(); ++i) {
      operands[i] = {this, function->getArg(i), Scalar::F64, lanes};
    }
    state_->emit.CreateRet(body(operands).raw);
  }
  return {this, state_->emit.CreateCall(function, passed), Scalar::F64, lanes};
}

void Builder::for_range(Operand begin, Value end, const std::function<void(Value)>& body) {
  const Value first = begin.beside(end).to(Scalar::I64);
  if_then(first < end, [&] {
    auto& emit = state_->emit;
    llvm::BasicBlock* before = emit.GetInsertBlock();
    llvm::BasicBlock* loop = state_->block("loop");
    emit.CreateBr(loop);
    emit.SetInsertPoint(loop);
    llvm::PHINode* counter = emit.CreatePHI(emit.getInt64Ty(), 2, "i");
    counter->addIncoming(first.raw, before);
    body({this, counter, Scalar::I64});
    const Value next{this, emit.CreateNSWAdd(counter, emit.getInt64(1)), Scalar::I64};
    llvm::BasicBlock* after = state_->block("endloop");
    emit.CreateCondBr((next < end).raw, loop, after);
    counter->addIncoming(next.raw, emit.GetInsertBlock());
    emit.SetInsertPoint(after);
  });
}

void Builder::repeat(Value count, int unroll, const std::function<void(Value)>& body) {
  const std::optional<std::int64_t> known = count.known();
  if (!known || *known > unroll) return for_range(0, count, body);
  for (std::int64_t i = 0; i < *known; ++i) body(integer(i));
}

void Builder::while_loop(const std::function<Value()>& condition, const Body& body) {
  auto& emit = state_->emit;
  llvm::BasicBlock* test = state_->block("while");
  emit.CreateBr(test);
  emit.SetInsertPoint(test);
  const Value goes_on = condition();
  llvm::BasicBlock* loop = state_->block("do");
  llvm::BasicBlock* after = state_->block("endwhile");
  emit.CreateCondBr(goes_on.raw, loop, after);
  emit.SetInsertPoint(loop);
  body();
  emit.CreateBr(test);
  emit.SetInsertPoint(after);
}

void Builder::retry(const std::function<Value()>& body) {
  auto& emit = state_->emit;
  llvm::BasicBlock* attempt = state_->block("attempt");
  emit.CreateBr(attempt);
  emit.SetInsertPoint(attempt);
  const Value again = body();
  llvm::BasicBlock* after = state_->block("succeeded");
  emit.CreateCondBr(again.raw, attempt, after,
                    llvm::MDBuilder(emit.getContext()).createUnlikelyBranchWeights());
  emit.SetInsertPoint(after);
}

void Builder::for_each_bit(Value bits, const std::function<void(Value)>& visit) {
  const Variable left(bits);
  while_loop([&] { return !equal(*left, 0); },
             [&] {
               visit(lowest_bit(*left));
               left.set(*left & (*left - 1));
             });
}

void Builder::if_then(Value condition, const Body& then, const Body& otherwise) {
  state_->branch(condition, then, otherwise, nullptr);
}

void Builder::if_rare(Value condition, const Body& then, const Body& otherwise) {
  state_->branch(condition, then, otherwise,
                 llvm::MDBuilder(state_->module.getContext()).createUnlikelyBranchWeights());
}

void Builder::return_if(Value condition, Value result) {
  if_rare(condition, [&] {
    state_->emit.CreateRet(result.to(Scalar::F64).raw);
    state_->emit.SetInsertPoint(state_->block("unreached"));
  });
}

}  // namespace gtm::ir
