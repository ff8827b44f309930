// The backends that run on this processor.
#pragma once

#include <array>
#include <atomic>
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
  // Null for the default backend, until `resolve` has found that once.
  static const NamedKernels* if_known(const Backend& backend) {
    return backend.kernels_ != nullptr ? backend.kernels_ : fastest.load(std::memory_order_acquire);
  }
  [[gnu::always_inline]] static const NamedKernels& resolve(const Backend& backend) {
    const NamedKernels* const known = if_known(backend);
    return known != nullptr ? *known : find_fastest();
  }

 private:
  static const NamedKernels& find_fastest();
  // The guard of a local static is a call, for which the shortest operators would save registers.
  static inline std::atomic<const NamedKernels*> fastest = nullptr;
};

}  // namespace exactops
