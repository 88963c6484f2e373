// Devices that compile all of a program, however little work it is.
#pragma once

#include "cpu/cpu_device.hpp"

namespace gyre::core::testing {

/// This target's own compiler: LLVM, or the engine's. Zero asks for its usual vectors.
std::shared_ptr<const code::Compiler> eagerCompiler(int32_t vectorBytes = 0);
/// It throws where a compiler would refuse, so that no test passes by going step by step.
std::shared_ptr<const Device> compilingDevice(int32_t vectorBytes = 0,
                                              std::shared_ptr<Workers> workers = nullptr);
/// The same code, run by routine_interpreter.hpp.
std::shared_ptr<const Device> interpretingDevice(int32_t vectorBytes,
                                                 std::shared_ptr<Workers> workers = nullptr);

}  // namespace gyre::core::testing
