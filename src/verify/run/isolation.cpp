// Runs the kernel in a forked child. The tensors lie in memory that both processes share, at the
// same addresses, so a call sends only a description of them.
#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <iostream>

#ifndef _WIN32
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#endif

#include "core/sizes.hpp"
#include "core/text.hpp"
#include "verify/run/child_process.hpp"
#include "verify/run/fork_hazards.hpp"
#include "verify/run/kernel_runner.hpp"

namespace exactops::verify {

#ifdef _WIN32

std::unique_ptr<KernelRunner> run_in_child_process(const Kernel& /*kernel*/,
                                                   std::optional<double> /*timeout*/,
                                                   std::function<void()> /*while_waiting*/) {
  refuse(ErrorCode::argument,
         "sweep: isolate and timeout need fork, which Windows lacks; run each id in a process of "
         "its own");
}

#else

namespace {

// Enough for every case of a standard sweep. Pages that are never touched take no memory.
constexpr std::size_t least_shared_bytes = std::size_t{1} << 28;
// While a call runs, the parent looks this often for Ctrl-C and for the child's end.
constexpr int poll_milliseconds = 20;
// It looks this often for a child that waits for one of the parent's threads.
constexpr std::chrono::milliseconds stall_interval{500};

// A request is a header, the id, each tensor with its used ranges, and each scalar.
struct RequestHeader {
  Operation operation;
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  std::size_t scalars = 0;
  bool has_reference = false;
};

struct SentTensor {
  void* data = nullptr;
  DType dtype{};
  Shape shape;
  Strides strides;
  std::span<std::byte> buffer;
  std::byte* storage = nullptr;
};

// A string follows it, which is the scalar if this holds none.
using SentScalar = std::optional<std::variant<std::monostate, bool, std::int64_t, double> >;

// The fixed part of a reply. A message follows it.
struct Reply {
  Ending::Kind kind = Ending::Kind::returned;
  // True if the message is that of a CannotCall.
  bool could_not_call = false;
};

template <class Value>
void append_value(std::string& bytes, const Value& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

// `items` is a string or a vector.
template <class Items>
void append_items(std::string& bytes, const Items& items) {
  append_value(bytes, items.size());
  for (const auto& item : items) append_value(bytes, item);
}

bool send_bytes(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
  return true;
}

bool receive_bytes(int socket, void* destination, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t got = recv(socket, static_cast<char*>(destination) + done, size - done, 0);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    done += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
  }
  return true;
}

template <class Value>
bool receive_value(int socket, Value& value) {
  return receive_bytes(socket, &value, sizeof(value));
}

template <class Items>
bool receive_items(int socket, Items& items) {
  std::size_t count = 0;
  if (!receive_value(socket, count)) return false;
  items.resize(count);
  return receive_bytes(socket, items.data(), count * sizeof(items[0]));
}

void append_scalar(std::string& bytes, const Scalar& scalar) {
  std::visit(
      [&]<class Value>(const Value& value) {
        if constexpr (std::is_same_v<Value, std::string>) {
          append_value(bytes, SentScalar());
          append_items(bytes, value);
        } else {
          append_value(bytes, SentScalar(value));
          append_items(bytes, std::string());
        }
      },
      scalar);
}

bool send_call(int socket, const KernelCall& given) {
  const std::size_t inputs = given.inputs.size();
  std::string bytes;
  append_value(bytes, RequestHeader{given.operation, inputs, given.outputs.size(),
                                    given.scalars.size(), given.has_reference});
  append_items(bytes, given.id);
  for (std::size_t k = 0; k < given.storages.size(); ++k) {
    const ConstView view = k < inputs ? given.inputs[k] : ConstView(given.outputs[k - inputs]);
    append_value(
        bytes,
        SentTensor{const_cast<void*>(view.data()), view.dtype(), view.shape(), view.strides(),
                   k < inputs ? given.input_buffers[k] : given.output_buffers[k - inputs],
                   given.storages[k].start});
    append_items(bytes, given.storages[k].used);
  }
  for (const Scalar& scalar : given.scalars) append_scalar(bytes, scalar);
  return send_bytes(socket, bytes);
}

std::optional<KernelCall> receive_call(int socket) {
  RequestHeader header;
  std::string id;
  if (!receive_value(socket, header) || !receive_items(socket, id)) return std::nullopt;
  KernelCall given{{id, header.operation, {}, View(nullptr, DType::uint8, {0}), {}, {}}, {}};
  for (std::size_t k = 0; k < header.inputs + header.outputs; ++k) {
    SentTensor tensor;
    if (!receive_value(socket, tensor)) return std::nullopt;
    // The child's mappings last as long as it does, so they need no owner.
    given.storages.push_back({nullptr, tensor.storage, {}});
    if (!receive_items(socket, given.storages.back().used)) return std::nullopt;
    const View view(tensor.data, tensor.dtype, tensor.shape, tensor.strides);
    if (k < header.inputs) {
      given.inputs.push_back(view);
    } else {
      given.outputs.push_back(view);
    }
    (k < header.inputs ? given.input_buffers : given.output_buffers).push_back(tensor.buffer);
  }
  given.has_reference = header.has_reference;
  given.output = given.outputs[0];
  given.output_buffer = given.output_buffers[0];
  for (std::size_t k = 0; k < header.scalars; ++k) {
    SentScalar number;
    std::string text;
    if (!receive_value(socket, number) || !receive_items(socket, text)) return std::nullopt;
    given.scalars.push_back(number ? std::visit([](auto value) { return Scalar(value); }, *number)
                                   : Scalar(text));
  }
  return given;
}

// Buffered output would be written twice after a fork, and never by a child that is killed.
void flush_output() {
  std::cout.flush();
  std::clog.flush();
  std::fflush(nullptr);
}

void serve_calls(const Kernel& kernel, int socket) {
  while (const std::optional<KernelCall> given = receive_call(socket)) {
    Reply reply;
    std::string message;
    try {
      Ending ending = call_directly(kernel, *given);
      reply.kind = ending.kind;
      message = std::move(ending.message);
    } catch (const CannotCall& error) {
      reply.could_not_call = true;
      message = error.what();
    }
    flush_output();
    std::string bytes;
    append_value(bytes, reply);
    append_items(bytes, message);
    if (!send_bytes(socket, bytes)) return;
  }
}

[[noreturn]] void refuse_lost_threads(const std::string& id) {
  refuse(ErrorCode::argument,
         "sweep: isolate and timeout cannot run this kernel. In the case {} it seems to wait for a "
         "thread that was started before the sweep, and a forked child has no such threads. Start "
         "the kernel's threads inside the kernel, and do not call it before the sweep; or sweep "
         "without isolate and timeout",
         id);
}

class IsolatedRunner final : public KernelRunner {
 public:
  IsolatedRunner(const Kernel& kernel, std::optional<double> timeout,
                 std::function<void()> while_waiting)
      : kernel_(kernel), timeout_(timeout), while_waiting_(std::move(while_waiting)) {}

  Block allocate(std::size_t bytes, std::optional<ByteRange> /*elements*/) override {
    const std::size_t size = (bytes + page_size() - 1) / page_size() * page_size();
    if (shared_.use_count() == 1) used_ = 0;
    if (size > capacity_ - used_) {
      // Only a child that is forked from now on can see the new mapping.
      child_.reset();
      const std::size_t capacity = std::max(least_shared_bytes, 2 * (used_ + size));
      shared_ = map_pages(capacity, true);
      capacity_ = capacity;
      used_ = 0;
    }
    return {shared_, shared_.get() + std::exchange(used_, used_ + size)};
  }

  Ending call(const KernelCall& given) override {
    Ending ending = call_in_child(given);
    if (ending.kind == Ending::Kind::returned) {
      has_worked_ |= given.output.element_count() != 0;
    } else if (ending.kind != Ending::Kind::declined && !has_worked_ && !opened_device_.empty()) {
      refuse(ErrorCode::argument,
             "sweep: isolate and timeout cannot judge this kernel. This process had already opened "
             "{}, so a forked child cannot use that device. Open the device only inside the "
             "kernel, or sweep without isolate and timeout. The case {} ended so: {}",
             opened_device_, given.id, ending.message);
    }
    return ending;
  }

  bool restart() override {
    child_.reset();
    return true;
  }

 private:
  void start_child() {
    flush_output();
    end_openmp_threads();
    child_ = std::make_unique<ChildProcess>([&] { return kernel_.fork ? kernel_.fork() : fork(); },
                                            [&](int socket) { serve_calls(kernel_, socket); });
    lost_threads_ = LostThreads(child_->id());
  }

  Ending call_in_child(const KernelCall& given) {
    if (!child_) start_child();
    const int socket = child_->socket();
    if (send_call(socket, given)) {
      if (!wait_for_child(given.id)) {
        child_.reset();
        return {Ending::Kind::timed_out,
                fmt::format("The kernel did not return within {} s.", timeout_.value_or(0))};
      }
      Reply reply;
      std::string message;
      if (has_reply(0) && receive_value(socket, reply) && receive_items(socket, message)) {
        if (reply.could_not_call) throw CannotCall(message);
        return {reply.kind, std::move(message)};
      }
    }
    return {Ending::Kind::crashed, std::exchange(child_, nullptr)->end()};
  }

  [[nodiscard]] bool has_reply(int milliseconds) const {
    pollfd watched{child_->socket(), POLLIN, 0};
    return poll(&watched, 1, milliseconds) > 0;
  }

  // Waits until the child replies or ends. Returns false if the time runs out first.
  bool wait_for_child(const std::string& id) {
    const auto begin = std::chrono::steady_clock::now();
    auto stall_check = begin;
    while (!has_reply(poll_milliseconds) && !child_->has_ended()) {
      const auto now = std::chrono::steady_clock::now();
      const bool is_late =
          timeout_ && std::chrono::duration<double>(now - begin).count() > *timeout_;
      if (is_late || now >= stall_check) {
        if (lost_threads_.have_stalled_the_child()) refuse_lost_threads(id);
        stall_check = now + stall_interval;
      }
      if (is_late) {
        if (lost_threads_.were_given_work()) refuse_lost_threads(id);
        return false;
      }
      while_waiting_();
    }
    return true;
  }

  const Kernel& kernel_;
  std::optional<double> timeout_;
  std::function<void()> while_waiting_;
  std::string opened_device_ = find_opened_device();
  // True once a call with elements has returned, which shows that the kernel can work in a child.
  bool has_worked_ = false;
  // Blocks are cut from this one after another, and it is reused once all of them are released.
  Block shared_;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
  std::unique_ptr<ChildProcess> child_;
  LostThreads lost_threads_;
};

}  // namespace

std::unique_ptr<KernelRunner> run_in_child_process(const Kernel& kernel,
                                                   std::optional<double> timeout,
                                                   std::function<void()> while_waiting) {
  return std::make_unique<IsolatedRunner>(kernel, timeout, std::move(while_waiting));
}

#endif

}  // namespace exactops::verify
