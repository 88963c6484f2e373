#include "cuda/module.hpp"

#include "base/error.hpp"

namespace gyre::core::cuda {

KernelId ModuleSource::add(std::string_view parameterType, std::string_view body) {
  const std::string rest = core::text("(const ", parameterType, " a) {\n", body, "}\n");
  const std::string name = "gyre_" + digestOf(rest);
  const std::string definition =
      core::text("extern \"C\" __global__ void __launch_bounds__(kBlockThreads) ", name, rest);
  const auto [place, isNew] = definitions_.emplace(definition, names_.size());
  if (isNew) names_.push_back(name);
  return place->second;
}

KernelId ModuleSource::addCall(std::string_view parameterType, std::string_view function) {
  return add(parameterType, core::text("  ", function, "(a);\n"));
}

std::string ModuleSource::text() const {
  std::string source(prelude());
  for (const auto& [definition, kernel] : definitions_) source += definition;
  return source;
}

Module::Module(Gpu& gpu, const Compiler& compiler, const ModuleSource& source) {
  if (source.names().empty()) return;
  const Driver& driver = gpu.driver();
  const std::string image = compiler.compile(source.text());
  CUmodule module = nullptr;
  gpu.check(driver.loadModule(&module, image.c_str()), "cuModuleLoadData");
  owner_ = Resource(gpu, [&driver, module] { driver.unloadModule(module); });
  for (const std::string& name : source.names()) {
    gpu.check(driver.findFunction(&functions_.emplace_back(), module, name.c_str()), "cuModuleGetFunction");
  }
}

}  // namespace gyre::core::cuda
