// The LLVM objects behind a Builder. Only the files that define ir.hpp include this.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/codegen/ir.hpp"

namespace gtm::ir {

struct Builder::State {
  State(llvm::Module& module, std::string prefix)
      : module(module), prefix(std::move(prefix)), emit(module.getContext()) {}

  llvm::Type* type_of(Scalar scalar, int lanes = 1) {
    const std::array<llvm::Type*, 5> types = {emit.getInt1Ty(), emit.getInt32Ty(),
                                              emit.getInt64Ty(), emit.getFloatTy(),
                                              emit.getDoubleTy()};
    llvm::Type* type = types.at(static_cast<int>(scalar));
    return lanes == 1 ? type : llvm::FixedVectorType::get(type, lanes);
  }

  /// Each array gets a type of its own in LLVM's type-based alias analysis.
  llvm::MDNode* alias_tag(const std::string& name) {
    llvm::MDBuilder metadata(module.getContext());
    llvm::MDNode* type = metadata.createTBAAScalarTypeNode(name, metadata.createTBAARoot("gtm"));
    return metadata.createTBAAStructTagNode(type, type, 0);
  }

  llvm::BasicBlock* block(const char* name) {
    return llvm::BasicBlock::Create(module.getContext(), name, emit.GetInsertBlock()->getParent());
  }

  llvm::Function* start(const std::string& name, llvm::FunctionType* type,
                        llvm::GlobalValue::LinkageTypes linkage) {
    llvm::Function* function = llvm::Function::Create(type, linkage, name, module);
    function->addFnAttr(llvm::Attribute::NoUnwind);
    emit.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "entry", function));
    return function;
  }

  void branch(Value condition, const Body& then, const Body& otherwise, llvm::MDNode* weights) {
    if (const auto known = condition.known()) {
      const Body& taken = *known != 0 ? then : otherwise;
      return taken ? taken() : void();
    }
    llvm::BasicBlock* yes = block("then");
    llvm::BasicBlock* no = block("else");
    llvm::BasicBlock* after = block("endif");
    emit.CreateCondBr(condition.raw, yes, no, weights);
    for (const auto& [start, body] : {std::pair(yes, &then), std::pair(no, &otherwise)}) {
      emit.SetInsertPoint(start);
      if (*body) (*body)();
      emit.CreateBr(after);
    }
    emit.SetInsertPoint(after);
  }

  llvm::Module& module;
  std::string prefix;
  llvm::IRBuilder<> emit;
  llvm::Value* memory = nullptr;
  llvm::Value* local = nullptr;
  std::vector<Symbol> symbols;
};

}  // namespace gtm::ir
