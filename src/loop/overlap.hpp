// T4: the result is as if all inputs were read first.
#pragma once

#include <cstddef>
#include <memory>

#include "loop/context.hpp"
#include "loop/nest.hpp"

namespace exactops {

// Copies each input that the output may overwrite too early, and points the nest at the copy. The
// dimensions stay as they are.
class OverlapGuard {
 public:
  OverlapGuard(Nest& nest, const Context& context);

 private:
  PerOperand<std::unique_ptr<std::byte[]>> copies_;
};

}  // namespace exactops
