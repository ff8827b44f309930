// Makes the result as if all inputs were read first, however the output overlaps them (T4).
#pragma once

#include <cstddef>
#include <memory>

#include "loop/context.hpp"
#include "loop/nest.hpp"

namespace exactops {

// Owns a copy of each input that the output may overwrite too early.
class OverlapGuard {
 public:
  OverlapGuard(const View& out, const Context& context) : out_(out), context_(context) {}

  // Adds the input to the nest, or a copy of it. The dimensions stay as they are.
  void add_input(Nest& nest, const Input& input);

 private:
  const View& out_;
  const Context& context_;
  PerOperand<std::unique_ptr<std::byte[]>> copies_;
};

}  // namespace exactops
