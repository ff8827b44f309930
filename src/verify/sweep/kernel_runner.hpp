// Calls your kernel, in this process or in a child, and says how the call ended.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/sweep/memory.hpp"

namespace exactops::verify {

// A SweepCase, with what a framework needs to wrap its tensors.
struct KernelCall : SweepCase {
  struct Storage {
    // Keeps the buffer's memory valid.
    Block owner;
    // Where an allocator would have put the tensor: the first byte past the guard before it.
    std::byte* start;
  };
  // The inputs', and then the output's.
  std::vector<Storage> storages;
};

// Thrown by a kernel's wrapper, if the kernel returned something that cannot be its output.
class UnusableOutput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Kernel {
  std::function<void(const KernelCall&)> call;
  // Returns as fork does. An interpreter needs steps of its own around that.
  std::function<int()> fork{};
};

struct Ending {
  enum class Kind : std::uint8_t { returned, declined, threw, crashed, timed_out };
  Kind kind = Kind::returned;
  // A sentence, or for a declined case the kernel's reason.
  std::string message{};
};

class KernelRunner {
 public:
  KernelRunner() = default;
  KernelRunner(const KernelRunner&) = delete;
  KernelRunner& operator=(const KernelRunner&) = delete;
  virtual ~KernelRunner() = default;

  // Uninitialised memory that the kernel can reach. With `in_pages` it is whole pages, which take
  // no memory until they are touched.
  virtual Block allocate(std::size_t bytes, bool in_pages) = 0;
  virtual Ending call(const KernelCall& given) = 0;
  // Makes the next call the first in a new process. False if the kernel has none of its own.
  virtual bool restart() = 0;
};

// Calls the kernel here and now. Only Cancelled gets out.
Ending call_directly(const Kernel& kernel, const KernelCall& given);

std::unique_ptr<KernelRunner> run_in_this_process(const Kernel& kernel);

// `while_waiting` is called now and then during a long call, and may throw to end the sweep.
std::unique_ptr<KernelRunner> run_in_child_process(const Kernel& kernel,
                                                   std::optional<double> timeout,
                                                   std::function<void()> while_waiting);

// The file of an accelerator that this process has opened, if there is one. A child process cannot
// use that device.
std::string find_opened_device();

}  // namespace exactops::verify
