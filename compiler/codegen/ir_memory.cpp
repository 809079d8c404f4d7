// Arrays and variables.
#include "compiler/codegen/ir_state.hpp"

namespace gtm::ir {
namespace {

llvm::Value* address(const Array& array, Value index) {
  auto& state = array.builder->state();
  if (index.type == Scalar::Bool) index = index.to(Scalar::I32);
  return state.emit.CreateGEP(state.type_of(array.element), array.base, index.raw);
}

llvm::Align alignment(const Array& array) {
  return llvm::Align(array.element == Scalar::Bool ? 1 : bytes_of(array.element));
}

}  // namespace

Array Builder::array(const Buffer& buffer) {
  auto& emit = state_->emit;
  return {
      this,
      emit.CreateConstGEP1_64(emit.getInt8Ty(), buffer.is_local ? state_->local : state_->memory,
                              buffer.offset, buffer.name),
      state_->alias_tag(buffer.name + "@" + std::to_string(buffer.offset)), buffer.element};
}

Array Builder::constant_array(const std::string& name, Scalar element, const void* data) {
  // A guarded read of an empty table still needs somewhere to land.
  static constexpr std::array<std::int64_t, 2> nothing{};
  const void* address = data != nullptr ? data : nothing.data();
  const auto known = std::ranges::find(state_->symbols, address, &Symbol::address);
  llvm::GlobalVariable* global =
      known != state_->symbols.end() ? state_->module.getNamedGlobal(known->name) : nullptr;
  if (global == nullptr) {
    global = new llvm::GlobalVariable(
        state_->module, llvm::ArrayType::get(state_->type_of(element), 0), true,
        llvm::GlobalValue::ExternalLinkage, nullptr, state_->prefix + name);
    state_->symbols.push_back({global->getName().str(), address});
  }
  return {this, global, state_->alias_tag("constant"), element};
}

Value Builder::load_flag(const InterruptFlag& flag) {
  const Array cell = constant_array("interrupt_flag", Scalar::I32, &flag);
  llvm::cast<llvm::GlobalVariable>(cell.base)->setConstant(false);
  const Value value = cell.load(0);
  llvm::cast<llvm::LoadInst>(value.raw)->setAtomic(llvm::AtomicOrdering::Monotonic);
  return value > 0;
}

Array Builder::stack_array(Scalar element, std::int64_t count, int lanes) {
  llvm::BasicBlock& entry = state_->emit.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::IRBuilder<> at_entry(&entry, entry.begin());
  llvm::AllocaInst* memory = at_entry.CreateAlloca(
      lanes > 1 || count == 1 ? state_->type_of(element, lanes)
                              : llvm::ArrayType::get(state_->type_of(element), count));
  memory->setAlignment(llvm::Align(buffer_alignment));
  return {this, memory, nullptr, element};
}

void Builder::zero(const Buffer& buffer) {
  state_->emit.CreateMemSet(array(buffer).base, state_->emit.getInt8(0),
                            buffer.count * bytes_of(buffer.element), llvm::Align(buffer_alignment));
}

const std::vector<Symbol>& Builder::symbols() const { return state_->symbols; }

Value Array::load(Operand index, int lanes) const {
  auto& state = builder->state();
  llvm::LoadInst* loaded = state.emit.CreateAlignedLoad(
      state.type_of(element, lanes), address(*this, index.beside(builder->integer(0))),
      alignment(*this));
  loaded->setMetadata(llvm::LLVMContext::MD_tbaa, alias_tag);
  return {builder, loaded, element, lanes};
}

Value Array::gather(Value index, int live) const {
  if (index.lanes == 1) return load(index);
  auto& state = builder->state();
  llvm::Type* type = state.type_of(element, index.lanes);
  // Separate loads beat gather instructions, and can skip the lanes that do not matter.
  llvm::Value* result = llvm::Constant::getNullValue(type);
  for (int i = 0; i < std::min(live, index.lanes); ++i) {
    result = state.emit.CreateInsertElement(result, load(index.lane(builder->integer(i))).raw, i);
  }
  return {builder, result, element, index.lanes};
}

Value Array::gather_at_once(Value index) const {
  auto& state = builder->state();
  llvm::CallInst* gathered = state.emit.CreateMaskedGather(state.type_of(element, index.lanes),
                                                           address(*this, index), alignment(*this));
  gathered->setMetadata(llvm::LLVMContext::MD_tbaa, alias_tag);
  return {builder, gathered, element, index.lanes};
}

void Array::prefetch(Value index) const {
  auto& emit = builder->state().emit;
  // For reading, into every level of the data cache.
  emit.CreateIntrinsic(
      llvm::Intrinsic::prefetch, {emit.getPtrTy()},
      {address(*this, index), emit.getInt32(0), emit.getInt32(3), emit.getInt32(1)});
}

void Array::store(Operand index, Operand value) const {
  const Value stored = value.beside(builder->constant(element, 0)).to(element);
  builder->state()
      .emit
      .CreateAlignedStore(stored.raw, address(*this, index.beside(builder->integer(0))),
                          alignment(*this))
      ->setMetadata(llvm::LLVMContext::MD_tbaa, alias_tag);
}

Variable::Variable(Value initial)
    : cell_(initial.builder->stack_array(initial.type, 1, initial.lanes)), lanes_(initial.lanes) {
  set(initial);
}

void Variable::set(Operand value) const {
  cell_.store(0, value.beside(cell_.builder->constant(cell_.element, 0)).broadcast(lanes_));
}

}  // namespace gtm::ir
