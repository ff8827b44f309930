// Copies the buffers of a sweep's case to a CUDA device and back. Whole allocations travel, with
// their guards, so that the sweep sees a stray write and a changed input.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>

#include <cuda_runtime.h>

#include <exactops/verify/sweep.hpp>

// The exception fails the case, with CUDA's message.
inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

class DeviceCase {
 public:
  explicit DeviceCase(const exactops::verify::SweepCase& given) : case_(given) {
    for (const std::span<std::byte> buffer : given.input_buffers) upload(buffer);
    upload(given.output_buffer);
  }

  // The device addresses of each tensor's element [0, ..., 0]. Shapes and strides are the case's.
  template <class T>
  [[nodiscard]] const T* input(std::size_t k) const {
    return static_cast<const T*>(on_device(case_.input_buffers[k], case_.inputs[k].data()));
  }
  template <class T>
  [[nodiscard]] T* output() const {
    return static_cast<T*>(on_device(case_.output_buffer, case_.output.data()));
  }

  // Call this after the launch. It waits for every stream, and throws if the kernel failed.
  void copy_back() const {
    check_cuda(cudaGetLastError());
    check_cuda(cudaDeviceSynchronize());
    for (const auto& [host, copy] : copies_) {
      check_cuda(cudaMemcpy(host, copy.memory.get(), copy.size, cudaMemcpyDeviceToHost));
    }
  }

 private:
  struct Free {
    void operator()(void* memory) const { cudaFree(memory); }
  };
  struct Copy {
    std::unique_ptr<void, Free> memory;
    std::size_t size;
  };

  // Tensors that share a buffer, as in place, share its copy too.
  void upload(std::span<std::byte> buffer) {
    if (copies_.contains(buffer.data())) return;
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, buffer.size()));
    copies_[buffer.data()] = {std::unique_ptr<void, Free>(memory), buffer.size()};
    check_cuda(cudaMemcpy(memory, buffer.data(), buffer.size(), cudaMemcpyHostToDevice));
    // A copy from pageable memory may return early, and a non-blocking stream would not wait for
    // it.
    check_cuda(cudaDeviceSynchronize());
  }

  [[nodiscard]] void* on_device(std::span<std::byte> buffer, const void* element) const {
    return static_cast<std::byte*>(copies_.at(buffer.data()).memory.get()) +
           (static_cast<const std::byte*>(element) - buffer.data());
  }

  const exactops::verify::SweepCase& case_;
  // By the buffer's address on the host.
  std::map<std::byte*, Copy> copies_;
};
