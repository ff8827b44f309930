// Frozen: uses all that release 0.1.0 declares in <exactops/dlpack.hpp>.
#include <array>
#include <cstdint>

#include <gtest/gtest.h>

#include <exactops/dlpack.hpp>

namespace eo = exactops;

namespace {

// The members of DLManagedTensorVersioned that matter here. DLPack's header has it from 1.0.
struct Versioned {
  struct {
    std::uint32_t major;
  } version;
  std::uint64_t flags;
  DLTensor dl_tensor;
};

TEST(ReleasedDLPack, Views) {
  std::array<float, 2> values{};
  std::int64_t size = 2;
  const DLTensor tensor{values.data(), {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, &size, nullptr, 0};
  const eo::View plain = eo::view(tensor);
  EXPECT_TRUE(plain.dtype() == eo::DType::float32 && plain.shape() == eo::Shape({2}));

  const eo::View writable = eo::view(Versioned{{1}, 0, tensor});
  EXPECT_EQ(writable.data(), values.data());
  const Versioned read_only{{1}, 1, tensor};
  const eo::ConstView& input = eo::view(read_only);
  EXPECT_EQ(input.data(), values.data());
  EXPECT_THROW([[maybe_unused]] const eo::View out = eo::view(read_only), eo::Error);
}

}  // namespace
