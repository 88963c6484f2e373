#include "cuda/module.hpp"

#include "base/error.hpp"

namespace gyre::core::cuda {

KernelId ModuleSource::add(std::string_view parameterType, std::string_view body, bool makesTrips) {
  const std::string name = "gyre_" + digestOf(core::text(parameterType, "\n", body));
  const auto [place, isNew] = byName_.emplace(name, kernels_.size());
  if (isNew) kernels_.push_back({name, std::string(parameterType), std::string(body), makesTrips});
  return place->second;
}

KernelId ModuleSource::addCall(std::string_view parameterType, std::string_view function) {
  return add(parameterType, core::text("  ", function, "(a);\n"));
}

std::string ModuleSource::text() const {
  std::string source(prelude());
  for (const auto& [name, kernel] : byName_) {
    source += core::text("extern \"C\" __global__ void __launch_bounds__(kBlockThreads",
                         kernels_[kernel].makesTrips ? ", 1) " : ") ", name, "(const ",
                         kernels_[kernel].parameterType, " a) {\n", kernels_[kernel].body, "}\n");
  }
  return source;
}

Module::Module(Gpu& gpu, const Compiler& compiler, const ModuleSource& source) {
  if (source.kernels().empty()) return;
  const Driver& driver = gpu.driver();
  const std::string image = compiler.compile(source.text());
  CUmodule module = nullptr;
  gpu.withRoom([&] { gpu.check(driver.loadModule(&module, image.c_str()), "cuModuleLoadData"); });
  owner_ = Resource(gpu, [&driver, module] { driver.unloadModule(module); });
  for (const ModuleSource::Kernel& kernel : source.kernels()) {
    gpu.check(driver.findFunction(&functions_.emplace_back(), module, kernel.name.c_str()),
              "cuModuleGetFunction");
  }
}

}  // namespace gyre::core::cuda
