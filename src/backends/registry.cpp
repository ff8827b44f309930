#include "backends/registry.hpp"

#include "core/text.hpp"

namespace exactops {
namespace {

using detail::BackendAccess;
using detail::NamedKernels;

// In static storage, so that even a program's first call allocates nothing.
std::span<const NamedKernels> available() {
  // Highway has a bit of an int64 for each target.
  static std::array<NamedKernels, 64> table;
  static const std::size_t count = [] {
    table[0] = {{"scalar"}, &scalar_kernels(), 16};
    return 1 + find_simd_backends(std::span(table).subspan(1));
  }();
  return {table.data(), count};
}

}  // namespace

[[gnu::noinline]] const NamedKernels& BackendAccess::find_fastest() {
  fastest.store(&available().back(), std::memory_order_release);
  return available().back();
}

std::string_view Backend::name() const { return BackendAccess::resolve(*this).name.data(); }

const std::vector<Backend>& backends() {
  static const std::vector<Backend> list = [] {
    std::vector<Backend> made;
    for (const NamedKernels& kernels : available()) made.push_back(BackendAccess::make(kernels));
    return made;
  }();
  return list;
}

Backend backend(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (const NamedKernels& kernels : available()) {
    if (kernels.name.data() == wanted) return BackendAccess::make(kernels);
  }
  refuse(ErrorCode::backend, "backend: '{}' is unknown or does not run here; accepted are {}", name,
         join(backends(), [](const Backend& each) { return each.name(); }));
}

}  // namespace exactops
