// Libraries that are loaded at their first use, because most runs do not need them and they are costly to start.
#pragma once

#include <string>

namespace a2 {

/// A shared library that stays loaded until the process ends. Its functions resolve as if it had been linked.
class SharedLibrary {
 public:
  /// Throws if the dynamic loader cannot find `soname`.
  explicit SharedLibrary(std::string soname);

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  std::string soname_;
};

}  // namespace a2
