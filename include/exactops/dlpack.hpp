// Views of DLPack tensors. This header is optional: only it needs <dlpack/dlpack.h>.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>

#include <dlpack/dlpack.h>

#include <exactops/error.hpp>
#include <exactops/view.hpp>

namespace exactops {
namespace detail {

// kDLBool, which DLPack 0.6 does not declare.
inline constexpr int dlpack_bool = 6;
// kDLFloat8_e4m3fn and the three codes after it, which only DLPack 1.1 and later declare.
inline constexpr int dlpack_float8 = 10;

inline DType dlpack_dtype(const DLDataType& type) {
  struct Row {
    int code;
    int bits;
    DType dtype;
  };
  constexpr std::array<Row, 16> rows{{
      {dlpack_bool, 8, DType::boolean},
      {kDLInt, 8, DType::int8},
      {kDLUInt, 8, DType::uint8},
      {kDLInt, 16, DType::int16},
      {kDLInt, 32, DType::int32},
      {kDLInt, 64, DType::int64},
      {kDLFloat, 16, DType::float16},
      {kDLBfloat, 16, DType::bfloat16},
      {kDLFloat, 32, DType::float32},
      {kDLFloat, 64, DType::float64},
      {kDLComplex, 32, DType::complex32},
      {kDLComplex, 64, DType::complex64},
      {dlpack_float8, 8, DType::float8_e4m3fn},
      {dlpack_float8 + 1, 8, DType::float8_e4m3fnuz},
      {dlpack_float8 + 2, 8, DType::float8_e5m2},
      {dlpack_float8 + 3, 8, DType::float8_e5m2fnuz},
  }};
  for (const Row& row : rows) {
    if (row.code == type.code && row.bits == type.bits) return row.dtype;
  }
  constexpr std::array kinds{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string bits = std::to_string(type.bits);
  const std::string name =
      type.code < kinds.size() ? kinds[type.code] + bits : "of " + bits + " bits";
  throw Error(ErrorCode::dtype,
              "view: the DLTensor has dtype " + name + " (type code " + std::to_string(type.code) +
                  "); accepted are bool, int8, uint8, int16, int32, int64, float16, bfloat16, "
                  "float32, float64, complex32, complex64, float8_e4m3fn, float8_e5m2, "
                  "float8_e4m3fnuz and float8_e5m2fnuz");
}

inline std::string dlpack_device_name(int type) {
  constexpr std::array names{"",       "CPU",         "CUDA",   "CUDAHost", "OpenCL", "",
                             "",       "Vulkan",      "Metal",  "VPI",      "ROCM",   "ROCMHost",
                             "ExtDev", "CUDAManaged", "OneAPI", "WebGPU",   "Hexagon"};
  const auto index = static_cast<std::size_t>(type);
  const std::string name = index < names.size() ? names[index] : "";
  return "device type " + std::to_string(type) + (name.empty() ? "" : " (kDL" + name + ")");
}

// DLManagedTensorVersioned, which headers before DLPack 1.0 do not declare.
template <class T>
concept VersionedDLTensor = requires(T managed) {
  managed.version.major;
  managed.flags;
  managed.dl_tensor;
};

// An input as it stands. It converts to an output too, unless the tensor is read-only.
class FlaggedView : public ConstView {
 public:
  FlaggedView(const ConstView& elements, bool read_only)
      : ConstView(elements), read_only_(read_only) {}

  operator View() const {
    if (read_only_) {
      throw Error(ErrorCode::argument,
                  "view: the DLPack tensor is read-only; it can be an input, but not an output");
    }
    return {const_cast<void*>(data()), dtype(), shape(), strides()};
  }

 private:
  bool read_only_;
};

}  // namespace detail

// The view borrows the tensor's elements, but not its shape or strides.
inline View view(const DLTensor& tensor) {
  const auto device = tensor.device.device_type;
  if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost) {
    throw Error(ErrorCode::argument, "view: the DLTensor is on " +
                                         detail::dlpack_device_name(device) +
                                         "; accepted are kDLCPU, kDLCUDAHost and kDLROCMHost");
  }
  if (tensor.dtype.lanes != 1) {
    throw Error(ErrorCode::dtype, "view: the DLTensor has " + std::to_string(tensor.dtype.lanes) +
                                      " vector lanes; only 1 is accepted");
  }
  if (tensor.ndim < 0 || (tensor.ndim > 0 && tensor.shape == nullptr)) {
    throw Error(ErrorCode::shape, "view: the DLTensor has ndim " + std::to_string(tensor.ndim) +
                                      "; it must be 0 to 16, with a shape of that many sizes");
  }
  const DType dtype = detail::dlpack_dtype(tensor.dtype);
  const auto rank = static_cast<std::size_t>(tensor.ndim);
  const Shape shape(std::span(tensor.shape, rank));
  void* data =
      tensor.data == nullptr ? nullptr : static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
  if (tensor.strides == nullptr) return {data, dtype, shape};
  return {data, dtype, shape, std::span(tensor.strides, rank)};
}

// Takes a DLManagedTensorVersioned. The result is a ConstView, and converts to a View, which throws
// Error if the tensor is read-only.
template <detail::VersionedDLTensor Managed>
detail::FlaggedView view(const Managed& managed) {
  // Under another major version, no other field may be read.
  if (managed.version.major != 1) {
    throw Error(ErrorCode::argument, "view: the tensor is of DLPack " +
                                         std::to_string(managed.version.major) +
                                         "; only major version 1 is accepted");
  }
  // DLPACK_FLAG_BITMASK_READ_ONLY
  constexpr unsigned read_only = 1;
  return {view(managed.dl_tensor), (managed.flags & read_only) != 0};
}

}  // namespace exactops
