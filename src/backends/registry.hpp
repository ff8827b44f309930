// The backends that run on this processor.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include <exactops/backend.hpp>

#include "backends/kernels.hpp"

namespace exactops {

struct detail::NamedKernels {
  std::array<char, 32> name;  // null-terminated
  const Kernels* kernels;
  // Roughly how many times slower than vector code, which decides when threads pay.
  int cost;
};

const Kernels& scalar_kernels();

// Fills `found` with the Highway targets that run here, slowest first, and returns how many.
std::size_t find_simd_backends(std::span<detail::NamedKernels> found);

struct detail::BackendAccess {
  static Backend make(const NamedKernels& kernels) {
    Backend backend;
    backend.kernels_ = &kernels;
    return backend;
  }
  static const NamedKernels& find_fastest();
  static const NamedKernels& fastest() {
    static const NamedKernels& found = find_fastest();
    return found;
  }
  static const NamedKernels& resolve(const Backend& backend) {
    return backend.kernels_ != nullptr ? *backend.kernels_ : fastest();
  }
};

}  // namespace exactops
