#include <exactops/dlpack.hpp>

#include <array>
#include <string>
#include <tuple>

#include <gtest/gtest.h>

#include <exactops/exactops.hpp>

namespace exactops {
namespace {

#ifndef DLPACK_MAJOR_VERSION
struct DLManagedTensorVersioned {
  struct {
    std::uint32_t major;
    std::uint32_t minor;
  } version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned*);
  std::uint64_t flags;
  DLTensor dl_tensor;
};
#endif

class DLPack : public testing::Test {
 protected:
  [[nodiscard]] std::string refusal() const {
    try {
      view(tensor);
    } catch (const Error& error) {
      return error.what();
    }
    return "accepted";
  }

  std::array<std::int32_t, 7> values{9, 1, -1, 2, 0, -1, 1};
  std::array<std::int64_t, 2> shape{2, 3};
  DLTensor tensor{values.data(), {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape.data(), nullptr, 4};
};

TEST_F(DLPack, TakesTheByteOffsetAndTheStrides) {
  EXPECT_EQ(view(tensor).strides(), (Strides{3, 1}));
  std::array<std::int64_t, 2> strides{1, 2};
  tensor.strides = strides.data();
  std::array<std::int32_t, 6> out{};
  inv(view(tensor), view(out, {2, 3}));
  EXPECT_EQ(out, (std::array{1, 0, -1, -1, 0, 1}));
}

TEST_F(DLPack, MapsDtypes) {
  for (const auto& [code, bits, dtype] : {
#ifdef DLPACK_MAJOR_VERSION
           std::tuple{kDLBool, 8, DType::boolean},
#endif
           std::tuple{kDLInt, 8, DType::int8}, std::tuple{kDLUInt, 8, DType::uint8},
           std::tuple{kDLInt, 16, DType::int16}, std::tuple{kDLInt, 64, DType::int64},
           std::tuple{kDLFloat, 16, DType::float16}, std::tuple{kDLBfloat, 16, DType::bfloat16},
           std::tuple{kDLFloat, 32, DType::float32}, std::tuple{kDLFloat, 64, DType::float64},
           std::tuple{kDLComplex, 32, DType::complex32},
           std::tuple{kDLComplex, 64, DType::complex64}}) {
    tensor.dtype = {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(bits), 1};
    EXPECT_EQ(view(tensor).dtype(), dtype);
  }
}

TEST_F(DLPack, MapsFp8) {
  for (const auto& [code, dtype] :
       {std::pair{10, DType::float8_e4m3fn}, std::pair{11, DType::float8_e4m3fnuz},
        std::pair{12, DType::float8_e5m2}, std::pair{13, DType::float8_e5m2fnuz}}) {
    tensor.dtype = {static_cast<std::uint8_t>(code), 8, 1};
    EXPECT_EQ(view(tensor).dtype(), dtype);
  }
}

TEST_F(DLPack, TakesPinnedHostMemory) {
  for (const DLDeviceType device : {kDLCUDAHost, kDLROCMHost}) {
    tensor.device.device_type = device;
    EXPECT_EQ(view(tensor).data(), &values[1]);
  }
}

TEST_F(DLPack, AReadOnlyTensorIsAnInputButNoOutput) {
  constexpr std::uint64_t read_only = 1;
  constexpr std::uint64_t is_copied = 2;
  DLManagedTensorVersioned managed{{1, 3}, nullptr, nullptr, read_only, tensor};
  EXPECT_EQ(inv(view(managed)).elements<std::int32_t>()[1], -1);
  EXPECT_THROW(inv(view(managed), view(managed)), Error);
  EXPECT_EQ(values, (std::array{9, 1, -1, 2, 0, -1, 1}));
  managed.flags = is_copied;
  inv(view(managed), view(managed));
  EXPECT_EQ(values, (std::array{9, 1, -1, 0, 0, -1, 1}));
  managed.version.major = 2;
  EXPECT_THROW(view(managed), Error);
}

TEST_F(DLPack, RefusesByName) {
  tensor.dtype = {kDLUInt, 16, 1};
  EXPECT_NE(refusal().find("uint16"), std::string::npos) << refusal();
  tensor.ndim = -1;
  EXPECT_NE(refusal().find("ndim -1"), std::string::npos) << refusal();
  tensor.dtype.lanes = 4;
  EXPECT_NE(refusal().find("4 vector lanes"), std::string::npos) << refusal();
  tensor.device.device_type = kDLCUDA;
  EXPECT_NE(refusal().find("kDLCUDA"), std::string::npos) << refusal();
}

}  // namespace
}  // namespace exactops
