// A call whose tensors all lie in one block of memory. Comparing the whole block afterwards checks
// the result, and that no other byte changed (T5).
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "support/reference.hpp"

namespace exactops::test {

struct Placement {
  // Row-major if the strides are left out.
  Placement(DType element, const Shape& sizes);
  Placement(DType element, const Shape& sizes, const Strides& steps);

  [[nodiscard]] std::int64_t bytes() const;
  [[nodiscard]] View view_in(std::byte* memory) const;

  DType dtype;
  Shape shape;
  Strides strides;
  std::int64_t start = 0;  // of the lowest byte
};

struct Scenario {
  // Inputs of the output's shape, or three planes of it, all row-major and apart.
  Scenario(const DTypePath& of, const Shape& shape);

  // Gives each tensor its own bytes, `gap` elements past a 64-byte boundary.
  void place_apart(std::int64_t gap = 0);
  [[nodiscard]] std::int64_t bytes() const;
  [[nodiscard]] std::string describe() const;

  void run(std::byte* memory, const Options& options) const;

  const DTypePath& path;
  Operation operation;
  std::vector<Placement> inputs;
  Placement out;
};

enum class Filling {
  hard,
  // A hard pair of values now and then, among ordinary ones.
  lone_hard_pairs,
};

// A scenario's memory before the call, and what it must be afterwards.
class Expectation {
 public:
  explicit Expectation(const Scenario& scenario, std::uint64_t seed = 1,
                       Filling filling = Filling::hard);

  [[nodiscard]] testing::AssertionResult holds_on(const Options& options) const;
  [[nodiscard]] testing::AssertionResult holds_everywhere(int threads) const;

  // For a test that makes the call itself.
  [[nodiscard]] Tensor fresh_memory() const;
  [[nodiscard]] testing::AssertionResult is_met_by(const Tensor& memory,
                                                   const Options& options) const;

 private:
  Scenario scenario_;
  Tensor before_;
  Tensor after_;
};

inline std::byte* bytes_of(Tensor& tensor) { return static_cast<std::byte*>(tensor.data()); }

// Enough elements for a call to be split among threads.
inline const Shape threaded_shape{67, 4099};

}  // namespace exactops::test
