// LLVM's C interface, opened at run time. Gyre builds and runs without it.
#pragma once

#include <cstdint>
#include <string>

namespace gyre::core::llvm {

/// Any of LLVM's opaque references.
using Ref = void*;

/// Each member is the function of that name with `LLVM` before it.
struct Library {
  Ref (*ContextCreate)();
  void (*ContextDispose)(Ref context);
  Ref (*CreateMemoryBufferWithMemoryRangeCopy)(const char* data, size_t size, const char* name);
  const char* (*GetBufferStart)(Ref buffer);
  size_t (*GetBufferSize)(Ref buffer);
  void (*DisposeMemoryBuffer)(Ref buffer);
  int (*ParseIRInContext)(Ref context, Ref buffer, Ref* module, char** message);
  void (*DisposeMessage)(char* message);
  char* (*GetErrorMessage)(Ref error);
  void (*DisposeErrorMessage)(char* message);
  void (*ConsumeError)(Ref error);

  Ref (*CreateTargetMachine)(Ref target, const char* triple, const char* cpu, const char* features, int level,
                             int relocation, int codeModel);
  void (*DisposeTargetMachine)(Ref machine);
  Ref (*CreatePassBuilderOptions)();
  void (*DisposePassBuilderOptions)(Ref options);
  Ref (*RunPasses)(Ref module, const char* passes, Ref machine, Ref options);
  int (*TargetMachineEmitToMemoryBuffer)(Ref machine, Ref module, int fileType, char** message, Ref* buffer);

  Ref (*OrcCreateLLJIT)(Ref* jit, Ref builder);
  Ref (*OrcDisposeLLJIT)(Ref jit);
  Ref (*OrcLLJITGetMainJITDylib)(Ref jit);
  Ref (*OrcLLJITAddObjectFile)(Ref jit, Ref dylib, Ref buffer);
  Ref (*OrcLLJITLookup)(Ref jit, uint64_t* address, const char* name);

  Ref target;
  std::string version, triple, cpu, features;

  // These throw a code::Refusal with LLVM's message.
  void check(Ref error) const;
  void check(int failed, char* const& message) const;
};

/// Opens it on first use. Throws a code::Refusal, then and ever after, if it cannot.
const Library& library();

}  // namespace gyre::core::llvm
