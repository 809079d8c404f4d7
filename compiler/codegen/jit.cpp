#include "compiler/codegen/jit.hpp"

#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <mutex>
#include <optional>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// The emitter vectorises and unrolls, so these only tidy up. -O2 would take twice as long.
constexpr const char* passes =
    "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),"
    "gvn,jump-threading,dse,instcombine<no-verify-fixpoint>,adce,simplifycfg)";

/// Where gtm is built with a sanitizer, so are the samplers that it compiles.
struct Sanitizer {
  llvm::Attribute::AttrKind attribute;
  const char* passes;
};
#if !defined(__clang__)
constexpr std::optional<Sanitizer> sanitizer;
#elif __has_feature(address_sanitizer)
constexpr std::optional sanitizer = Sanitizer{llvm::Attribute::SanitizeAddress, "asan"};
#elif __has_feature(thread_sanitizer)
constexpr std::optional sanitizer = Sanitizer{llvm::Attribute::SanitizeThread, "function(tsan)"};
#else
constexpr std::optional<Sanitizer> sanitizer;
#endif

void check(llvm::Error error) {
  if (error) throw InternalError("LLVM: " + llvm::toString(std::move(error)));
}

template <class T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

llvm::orc::JITTargetMachineBuilder target_for(int vector_bytes) {
  static std::once_flag initialised;
  std::call_once(initialised, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  auto target = checked(llvm::orc::JITTargetMachineBuilder::detectHost());
  // Data lie anywhere in the address space, so they are reached through a table of addresses.
  target.setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
  if (target.getTargetTriple().isX86()) {
    if (vector_bytes < 64) target.addFeatures({"-avx512f"});
    if (vector_bytes < 32) target.addFeatures({"-avx"});
  }
  return target;
}

}  // namespace

struct Jit::State {
  /// Emits, verifies and optimises a module. Returns the data that it refers to.
  std::vector<ir::Symbol> build(llvm::Module& module, const std::string& prefix,
                                const Define& define) const {
    module.setDataLayout(machine->createDataLayout());
    module.setTargetTriple(machine->getTargetTriple().str());
    ir::Builder builder(module, prefix);
    define(builder);
    std::string faults;
    llvm::raw_string_ostream stream(faults);
    if (llvm::verifyModule(module, &stream)) throw InternalError("invalid IR: " + faults);

    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager call_graphs;
    llvm::ModuleAnalysisManager modules;
    llvm::PassBuilder pass_builder(machine.get());
    pass_builder.registerModuleAnalyses(modules);
    pass_builder.registerCGSCCAnalyses(call_graphs);
    pass_builder.registerFunctionAnalyses(functions);
    pass_builder.registerLoopAnalyses(loops);
    pass_builder.crossRegisterProxies(loops, functions, call_graphs, modules);
    llvm::ModulePassManager pipeline;
    check(pass_builder.parsePassPipeline(pipeline, passes));
    if (sanitizer) {
      for (llvm::Function& function : module) {
        if (!function.isDeclaration()) function.addFnAttr(sanitizer->attribute);
      }
      check(pass_builder.parsePassPipeline(pipeline, sanitizer->passes));
    }
    pipeline.run(module, modules);
    return builder.symbols();
  }

  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::orc::LLJIT> orc;
};

int host_vector_bytes() {
  const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  if (features.lookup("avx512f")) return 64;
  return features.lookup("avx2") ? 32 : 16;
}

std::string llvm_version() { return LLVM_VERSION_STRING; }

Jit::Jit(int vector_bytes) : state_(std::make_unique<State>()) {
  auto target = target_for(vector_bytes);
  state_->machine = checked(target.createTargetMachine());
  state_->orc =
      checked(llvm::orc::LLJITBuilder().setJITTargetMachineBuilder(std::move(target)).create());
}

Jit::~Jit() = default;

ir::Routine Jit::compile(const std::string& name, const Define& define) {
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>(name, *context);
  llvm::orc::LLJIT& orc = *state_->orc;
  llvm::orc::SymbolMap data;
  for (const auto& [symbol, address] : state_->build(*module, name + ".", define)) {
    data[orc.mangleAndIntern(symbol)] = {llvm::orc::ExecutorAddr::fromPtr(address),
                                         llvm::JITSymbolFlags::Exported};
  }
  if (!data.empty()) {
    check(orc.getMainJITDylib().define(llvm::orc::absoluteSymbols(std::move(data))));
  }
  check(orc.addIRModule({std::move(module), std::move(context)}));
  return checked(orc.lookup(name)).toPtr<ir::Routine>();
}

std::string Jit::list(Listing listing, const Define& define) {
  llvm::LLVMContext context;
  llvm::Module module("gtm", context);
  state_->build(module, "", define);
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  if (listing == Listing::Llvm) {
    module.print(stream, nullptr);
  } else {
    llvm::legacy::PassManager assembler;
    state_->machine->addPassesToEmitFile(assembler, stream, nullptr,
                                         llvm::CodeGenFileType::AssemblyFile);
    assembler.run(module);
  }
  return text.str().str();
}

}  // namespace gtm
