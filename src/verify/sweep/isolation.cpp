// Runs the kernel in a forked child. The tensors lie in memory that both processes share, at the
// same addresses, so a call sends only a description of them.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>

#ifndef _WIN32
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#endif
#ifdef __linux__
#include <sys/prctl.h>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

#include "core/sizes.hpp"
#include "core/text.hpp"
#include "verify/base/sample.hpp"
#include "verify/sweep/kernel_runner.hpp"

namespace exactops::verify {

std::string find_opened_device() {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    std::string file = std::filesystem::read_symlink(entry, ignored).string();
    for (const char* device : {"/dev/nvidia-uvm", "/dev/kfd", "/dev/davinci"}) {
      if (file.starts_with(device)) return file;
    }
  }
  return "";
}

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
// How soon Ctrl-C, or the end of a child that left a process of its own behind, is noticed.
constexpr int poll_milliseconds = 20;

// What precedes the id in a request.
struct Request {
  struct Placed {
    void* data = nullptr;
    DType dtype{};
    Shape shape;
    Strides strides;
    std::span<std::byte> buffer;
    std::byte* storage = nullptr;
  };
  Operation operation;
  std::size_t inputs = 0;
  // The inputs, and then the output.
  std::array<Placed, max_inputs + 1> tensors;
};

template <class Header>
bool send_message(int socket, const Header& header, const std::string& text) {
  const std::size_t length = text.size();
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof(header));
  bytes.append(reinterpret_cast<const char*>(&length), sizeof(length)).append(text);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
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

template <class Header>
bool receive_message(int socket, Header& header, std::string& text) {
  std::size_t length = 0;
  if (!receive_bytes(socket, &header, sizeof(header))) return false;
  if (!receive_bytes(socket, &length, sizeof(length))) return false;
  text.resize(length);
  return receive_bytes(socket, text.data(), length);
}

Request request_for(const KernelCall& given) {
  Request request{given.operation, given.inputs.size(), {}};
  for (std::size_t k = 0; k <= request.inputs; ++k) {
    const bool is_output = k == request.inputs;
    const ConstView& view = is_output ? given.output : given.inputs[k];
    request.tensors[k] = {const_cast<void*>(view.data()),
                          view.dtype(),
                          view.shape(),
                          view.strides(),
                          is_output ? given.output_buffer : given.input_buffers[k],
                          given.storages[k].start};
  }
  return request;
}

KernelCall call_for(const Request& request, const std::string& id) {
  const auto view = [&](std::size_t k) {
    const Request::Placed& tensor = request.tensors[k];
    return View(tensor.data, tensor.dtype, tensor.shape, tensor.strides);
  };
  const std::size_t output = request.inputs;
  KernelCall given{{id, request.operation, {}, view(output), {}, request.tensors[output].buffer},
                   {}};
  for (std::size_t k = 0; k <= output; ++k) {
    // The child's mappings last as long as it does, so they need no owner.
    given.storages.push_back({nullptr, request.tensors[k].storage});
    if (k == output) break;
    given.inputs.push_back(view(k));
    given.input_buffers.push_back(request.tensors[k].buffer);
  }
  return given;
}

// The whole life of the child. It never returns into the caller's code.
[[noreturn]] void serve_calls(const Kernel& kernel, int socket) {
  // With a group of its own, the child misses the terminal's Ctrl-C, and what it starts can be
  // ended along with it.
  setpgid(0, 0);
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  // Hundreds of cases may crash. None should leave a core file or a traceback.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) std::signal(signal, SIG_DFL);
  try {
    Request request;
    for (std::string id; receive_message(socket, request, id);) {
      const Ending ending = call_directly(kernel, call_for(request, id));
      std::fflush(nullptr);
      if (!send_message(socket, ending.kind, ending.message)) break;
    }
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

std::string describe_exit(int status) {
  if (!WIFSIGNALED(status)) {
    return fmt::format("The kernel ended its process, with exit status {}.", WEXITSTATUS(status));
  }
  constexpr std::array<std::pair<int, std::string_view>, 8> names{{{SIGSEGV, "SIGSEGV"},
                                                                   {SIGBUS, "SIGBUS"},
                                                                   {SIGILL, "SIGILL"},
                                                                   {SIGFPE, "SIGFPE"},
                                                                   {SIGABRT, "SIGABRT"},
                                                                   {SIGTRAP, "SIGTRAP"},
                                                                   {SIGKILL, "SIGKILL"},
                                                                   {SIGTERM, "SIGTERM"}}};
  std::string name;
  for (const auto& [signal, text] : names) {
    if (signal == WTERMSIG(status)) name = fmt::format(" ({})", text);
  }
  return fmt::format("The kernel's process was ended by signal {}{}.", WTERMSIG(status), name);
}

class ChildProcess final : public KernelRunner {
 public:
  ChildProcess(const Kernel& kernel, std::optional<double> timeout,
               std::function<void()> while_waiting)
      : kernel_(kernel), timeout_(timeout), while_waiting_(std::move(while_waiting)) {}

  ~ChildProcess() override { stop(); }

  Block allocate(std::size_t bytes, bool /*in_pages*/) override {
    const std::size_t size = (bytes + page_size() - 1) / page_size() * page_size();
    if (shared_.use_count() == 1) used_ = 0;
    if (size > capacity_ - used_) {
      // Only a child that is forked from now on can see the new mapping.
      stop();
      const std::size_t capacity = std::max(least_shared_bytes, 2 * (used_ + size));
      shared_ = map_pages(capacity, true);
      capacity_ = capacity;
      used_ = 0;
    }
    return {shared_, shared_.get() + std::exchange(used_, used_ + size)};
  }

  Ending call(const KernelCall& given) override {
    if (child_ == 0) start();
    Ending ending;
    if (send_message(socket_, request_for(given), given.id)) {
      if (!wait_for_child()) {
        stop();
        return {Ending::Kind::timed_out,
                fmt::format("The kernel did not return within {} s.", timeout_.value_or(0))};
      }
      if (has_reply(0) && receive_message(socket_, ending.kind, ending.message)) return ending;
    }
    return {Ending::Kind::crashed, describe_exit(stop())};
  }

  bool restart() override {
    stop();
    return true;
  }

 private:
  void start() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) fail_to_start(errno);
    // The child would print what is buffered a second time.
    std::fflush(nullptr);
#if defined(_OPENMP) && !defined(KMP_VERSION_MAJOR)
    // libgomp hangs in a child that starts a team, unless the parent has ended its own threads.
    omp_pause_resource_all(omp_pause_soft);
#endif
    const int child = kernel_.fork ? kernel_.fork() : fork();
    const int error = errno;
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0) serve_calls(kernel_, ends[1]);
    if (child < 0) {
      close(ends[0]);
      fail_to_start(error);
    }
    setpgid(child, child);
    child_ = child;
    socket_ = ends[0];
  }

  [[noreturn]] static void fail_to_start(int error) {
    refuse(ErrorCode::argument, "sweep: isolate cannot start a child process: {}",
           std::generic_category().message(error));
  }

  // Ends the child and all that it has started, and returns the child's wait status.
  int stop() {
    int status = 0;
    if (child_ == 0) return status;
    kill(-child_, SIGKILL);
    kill(child_, SIGKILL);
    while (waitpid(child_, &status, 0) < 0 && errno == EINTR) {
    }
    close(socket_);
    child_ = 0;
    return status;
  }

  [[nodiscard]] bool has_reply(int milliseconds) const {
    pollfd watched{socket_, POLLIN, 0};
    return poll(&watched, 1, milliseconds) > 0;
  }

  [[nodiscard]] bool has_ended() const {
    siginfo_t info{};
    return waitid(P_PID, static_cast<id_t>(child_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
  }

  // Until the child replies or ends. False if the time runs out first.
  bool wait_for_child() {
    const auto begin = std::chrono::steady_clock::now();
    while (!has_reply(poll_milliseconds) && !has_ended()) {
      const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - begin;
      if (timeout_ && waited.count() > *timeout_) return false;
      while_waiting_();
    }
    return true;
  }

  const Kernel& kernel_;
  std::optional<double> timeout_;
  std::function<void()> while_waiting_;
  // Blocks are cut from this one after another, and it is reused once all of them are released.
  Block shared_;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
  int child_ = 0;
  int socket_ = -1;
};

}  // namespace

std::unique_ptr<KernelRunner> run_in_child_process(const Kernel& kernel,
                                                   std::optional<double> timeout,
                                                   std::function<void()> while_waiting) {
  return std::make_unique<ChildProcess>(kernel, timeout, std::move(while_waiting));
}

#endif

}  // namespace exactops::verify
