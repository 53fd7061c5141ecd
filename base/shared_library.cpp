#include "base/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

namespace a2 {

SharedLibrary::SharedLibrary(std::string soname) : soname_(std::move(soname)) {
  if (dlopen(soname_.c_str(), RTLD_LAZY | RTLD_GLOBAL) == nullptr)
    throw std::runtime_error(fmt::format("this run needs {}, which cannot be loaded: {}", soname_, dlerror()));
}

void* SharedLibrary::symbol(const char* name) const {
  void* const address = dlsym(RTLD_DEFAULT, name);
  if (address == nullptr) throw std::runtime_error(fmt::format("{} has no function {}", soname_, name));
  return address;
}

}  // namespace a2
