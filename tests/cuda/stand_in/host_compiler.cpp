#include "stand_in/host_compiler.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "cuda/module.hpp"

namespace gyre::core::cuda::stand_in {
namespace {

namespace fs = std::filesystem;

/// The sanitizers' instrumentation calls hooks for each access; threads.cpp has them, not their libraries.
constexpr const char* kFlags =
    " -std=c++17 -O0 -w -fPIC -fvisibility=hidden -fno-exceptions -ffp-contract=off "
    "-fsanitize=thread,alignment";
constexpr std::string_view kKernelStart = "extern \"C\" __global__ ";

class HostKernels {
 public:
  HostKernels()
      : header_(readFile("tests/cuda/stand_in/host_kernel.hpp") +
                readFile("tests/cuda/stand_in/host_prelude.cuh") + std::string(prelude())),
        folder_(workFolder() / "host" / digestOf(header_ + kFlags)) {
    fs::create_directories(folder_);
    for (const auto& entry : fs::directory_iterator(folder_.parent_path())) {
      if (entry.path() != folder_) fs::remove_all(entry.path());
    }
    for (const auto& entry : fs::directory_iterator(folder_)) {
      if (entry.path().extension() == ".so") open(entry.path());
    }
  }

  const HostKernel* find(const std::string& name) {
    if (lookUp(name) == nullptr) compileMissing();
    return lookUp(name);
  }

  Definitions noted;

 private:
  void open(const fs::path& path) {
    libraries_.push_back(dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL));
    if (libraries_.back() == nullptr) throw std::runtime_error(dlerror());
  }

  const HostKernel* lookUp(const std::string& name) {
    const HostKernel*& kernel = found_[name];
    for (size_t library = libraries_.size(); kernel == nullptr && library-- > 0;) {
      kernel = static_cast<const HostKernel*>(dlsym(libraries_[library], ("host_" + name).c_str()));
    }
    return kernel;
  }

  void compileMissing() {
    std::string source = header_;
    for (const auto& [name, definition] : noted) {
      if (lookUp(name) == nullptr) source += text(definition, "EXPORT_KERNEL(", name, ")\n");
    }
    const std::string stem = (folder_ / text(digestOf(source), "-", getpid())).string();
    std::ofstream(stem + ".cpp") << source;
    const auto quoted = [&](const char* extension) { return text(" '", stem, extension, "'"); };
    const std::string compiler = "'" GYRE_HOST_COMPILER "'";
    const std::string command =
        text(compiler, kFlags, " -c", quoted(".cpp"), " -o", quoted(".o"), " && ", compiler,
             " -shared -Wl,-Bsymbolic", quoted(".o"), " -o", quoted(".new"), " -lm");
    if (std::system(command.c_str()) != 0) throw std::runtime_error("cannot compile " + stem + ".cpp");
    fs::remove(stem + ".cpp");
    fs::remove(stem + ".o");
    fs::rename(stem + ".new", stem + ".so");
    open(stem + ".so");
  }

  std::string header_;
  fs::path folder_;
  std::vector<void*> libraries_;
  std::map<std::string, const HostKernel*> found_;
};

HostKernels& hostKernels() {
  static HostKernels kernels;
  return kernels;
}

}  // namespace

fs::path workFolder() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path() / "cuda-kernels";
  fs::create_directories(folder);
  return folder;
}

std::string readFile(const fs::path& path) {
  const std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

Definitions definitionsIn(const std::string& source) {
  Definitions definitions;
  for (size_t begin = source.find(kKernelStart); begin != std::string::npos;) {
    const size_t end = source.find(kKernelStart, begin + 1);
    const size_t name = source.find("gyre_", begin);
    definitions[source.substr(name, source.find('(', name) - name)] = source.substr(begin, end - begin);
    begin = end;
  }
  return definitions;
}

void noteKernels(const std::string& source) { hostKernels().noted.merge(definitionsIn(source)); }

const Definitions& notedKernels() { return hostKernels().noted; }

std::map<std::string, const HostKernel*> compileForHost(const std::string& source) {
  if (!source.starts_with(prelude())) throw std::runtime_error("a module does not begin with the prelude");
  noteKernels(source);
  std::map<std::string, const HostKernel*> kernels;
  for (const auto& [name, definition] : definitionsIn(source)) kernels[name] = hostKernels().find(name);
  return kernels;
}

}  // namespace gyre::core::cuda::stand_in
