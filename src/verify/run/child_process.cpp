#include "verify/run/child_process.hpp"

#ifndef _WIN32

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <mutex>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "core/text.hpp"

namespace exactops::verify {
namespace {

std::mutex sigchld_mutex;
int status_keepers = 0;
// Set while we have replaced an action that discards exit statuses.
std::optional<struct sigaction> programs_sigchld_action;

// Safe in a signal handler.
void kill_own_group(int /*signal*/ = 0) { kill(0, SIGKILL); }

void prepare_child([[maybe_unused]] int parent) {
  // In a group of its own, the child misses the terminal's Ctrl-C, and the processes that it starts
  // can be ended along with it.
  if (setpgid(0, 0) != 0) _exit(1);
#ifdef __linux__
  // Linux sends this signal when the parent ends. SIGKILL would leave the rest of the group alive,
  // and a kernel's libraries may have handlers of their own for the common signals.
  const int parent_ended = SIGRTMIN + 9;
  std::signal(parent_ended, kill_own_group);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, parent_ended);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  prctl(PR_SET_PDEATHSIG, parent_ended);
  if (getppid() != parent) _exit(1);
#endif
  // Hundreds of cases may crash. None should leave a core file or a traceback.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    std::signal(signal, SIG_DFL);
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

[[noreturn]] void fail_to_start(int error) {
  refuse(ErrorCode::argument, "sweep: isolate cannot start a child process: {}",
         std::generic_category().message(error));
}

// Returns the child's wait status, unless another part of this program has collected it.
std::optional<int> kill_group_and_wait(int child) {
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return std::nullopt;
  }
  return status;
}

}  // namespace

ChildProcess::KeepExitStatus::KeepExitStatus() {
  const std::scoped_lock lock(sigchld_mutex);
  if (status_keepers++ != 0) return;
  struct sigaction action {};
  sigaction(SIGCHLD, nullptr, &action);
  if (action.sa_handler != SIG_IGN && (action.sa_flags & SA_NOCLDWAIT) == 0) return;
  programs_sigchld_action = action;
  if (action.sa_handler == SIG_IGN) action.sa_handler = SIG_DFL;
  action.sa_flags &= ~SA_NOCLDWAIT;
  sigaction(SIGCHLD, &action, nullptr);
}

ChildProcess::KeepExitStatus::~KeepExitStatus() {
  const std::scoped_lock lock(sigchld_mutex);
  if (--status_keepers != 0 || !programs_sigchld_action) return;
  sigaction(SIGCHLD, &*programs_sigchld_action, nullptr);
  programs_sigchld_action.reset();
  // The program expects no zombies of its own children that ended in the meantime.
  while (waitpid(-1, nullptr, WNOHANG) > 0) {
  }
}

ChildProcess::ChildProcess(const std::function<int()>& fork,
                           const std::function<void(int socket)>& serve) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) fail_to_start(errno);
  const int parent = getpid();
  try {
    id_ = fork();
    if (id_ < 0) fail_to_start(errno);
  } catch (...) {
    // A child must never return into the caller's code.
    if (getpid() != parent) _exit(1);
    for (const int end : ends) close(end);
    throw;
  }
  socket_ = ends[id_ == 0 ? 1 : 0];
  close(ends[id_ == 0 ? 0 : 1]);
  if (id_ != 0) {
    setpgid(id_, id_);
    return;
  }
  prepare_child(parent);
  try {
    serve(socket_);
    // The socket has closed, so the parent has ended.
    kill_own_group();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the exit status reports it.
  }
  _exit(1);
}

ChildProcess::~ChildProcess() {
  if (id_ != 0) kill_group_and_wait(id_);
  close(socket_);
}

bool ChildProcess::has_ended() const {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

std::string ChildProcess::end() {
  const std::optional<int> status = kill_group_and_wait(std::exchange(id_, 0));
  return status ? describe_exit(*status)
                : "The kernel's process ended. Another part of this program took its exit status.";
}

}  // namespace exactops::verify

#endif
