// Calls your kernel, in this process or in a child, and says how the call ended.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <exactops/error.hpp>
#include <exactops/verify/sweep.hpp>

#include "verify/run/memory.hpp"

namespace exactops::verify {

// A SweepCase, with what a framework needs to wrap its tensors.
struct KernelCall : SweepCase {
  struct Storage {
    // Keeps the buffer's memory valid.
    Block owner;
    // Where an allocator would have put the tensor: the first byte past the guard before it.
    std::byte* start;
    // The parts of the buffer that hold elements or guards. The gaps between far rows are not among
    // them, and take no memory as long as nobody writes there.
    std::vector<ByteRange> used;
  };
  // The inputs', and then the outputs'.
  std::vector<Storage> storages;
  // Whether the expected outputs came from a user's reference.
  bool has_reference = false;
};

// Thrown by a kernel's wrapper, if the kernel returned something that cannot be its output.
class UnusableOutput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Thrown by a kernel's wrapper if the case cannot be given to the kernel, through no fault of the
// kernel. It ends the sweep.
class CannotCall : public Error {
 public:
  explicit CannotCall(const std::string& message) : Error(ErrorCode::argument, message) {}
};

struct Kernel {
  std::function<void(const KernelCall&)> call;
  // Replaces fork(), for an interpreter that must take steps of its own before and after it.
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

  // Uninitialised memory that the kernel can reach. Its `elements` must not reach the kernel's
  // allocator unwiped. Without them it is whole pages, which take no memory until they are touched.
  virtual Block allocate(std::size_t bytes, std::optional<ByteRange> elements) = 0;
  virtual Ending call(const KernelCall& given) = 0;
  // Makes the next call the first in a new process. False if the kernel has none of its own.
  virtual bool restart() = 0;
};

// Calls the kernel on this thread. Of its exceptions, only Cancelled and CannotCall are passed on.
Ending call_directly(const Kernel& kernel, const KernelCall& given);

// In a child process, if the options have `isolate` or `timeout`. `while_waiting` is then called
// now and then during a long call, and may throw to end the sweep.
std::unique_ptr<KernelRunner> make_runner(const Kernel& kernel, const SweepOptions& options,
                                          std::function<void()> while_waiting);

std::unique_ptr<KernelRunner> run_in_child_process(const Kernel& kernel,
                                                   std::optional<double> timeout,
                                                   std::function<void()> while_waiting);

}  // namespace exactops::verify
