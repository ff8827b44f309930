#pragma once

#include <string_view>
#include <vector>

#include <exactops/export.hpp>

namespace exactops {
namespace detail {
struct NamedKernels;
struct BackendAccess;
}  // namespace detail

// One implementation of the operators. All give the same bits (F4).
class EXACTOPS_API Backend {
 public:
  // The fastest on this processor.
  constexpr Backend() = default;

  [[nodiscard]] std::string_view name() const;

  friend bool operator==(const Backend& a, const Backend& b) { return a.name() == b.name(); }

 private:
  friend struct detail::BackendAccess;
  const detail::NamedKernels* kernels_ = nullptr;
};

// Those that run on this processor, from `scalar` to the fastest.
EXACTOPS_API const std::vector<Backend>& backends();

// The name's case is ignored. Throws Error unless it is one of backends().
EXACTOPS_API Backend backend(std::string_view name);

}  // namespace exactops
