#include "verify/run/crash_notice.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <string_view>

#ifndef _WIN32
#include <unistd.h>
#endif

namespace exactops::verify {
namespace {

// Not thread-local, because a kernel may crash on a thread of its own.
std::atomic<const std::string*> running_case = nullptr;
std::atomic<bool> has_held_interrupt = false;

}  // namespace

bool CrashNotice::is_interrupted() { return has_held_interrupt; }

void CrashNotice::resume_interrupt() {
  if (has_held_interrupt.exchange(false)) std::raise(SIGINT);
}

CrashNotice::Case::Case(const std::string& id) : id_(id) { running_case = &id_; }

CrashNotice::Case::~Case() {
  const std::string* own = &id_;
  running_case.compare_exchange_strong(own, nullptr);
}

#ifdef _WIN32

CrashNotice::CrashNotice() = default;
CrashNotice::~CrashNotice() = default;

#else

namespace {

constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

std::mutex notices_mutex;
int notices = 0;

// The actions that our handler has replaced for one signal, with the latest on top. There can be
// several: a kernel's runtime may install a handler over ours that passes the signal on to ours,
// and the next sweep installs ours over that one. Each action is taken off when it is put back, so
// the signal visits each once and cannot go round in a cycle.
class ReplacedActions {
 public:
  void push(const struct sigaction& action) {
    count_ = std::min(count_ + 1, actions_.size());
    actions_[count_ - 1] = action;
  }

  // Safe in a signal handler.
  void put_back(int signal) {
    if (const std::size_t count = count_; count != 0) {
      count_ = count - 1;
      sigaction(signal, &actions_[count - 1], nullptr);
    } else {
      std::signal(signal, SIG_DFL);
    }
  }

 private:
  std::array<struct sigaction, 8> actions_{};
  std::atomic<std::size_t> count_ = 0;
};

std::array<ReplacedActions, fatal_signals.size()> replaced_actions;

// Safe in a signal handler.
void print_running_case(std::string_view before, std::string_view after) {
  const std::string* const id = running_case.exchange(nullptr);
  if (id == nullptr) return;
  for (const std::string_view text : {before, std::string_view(*id), after}) {
    if (write(STDERR_FILENO, text.data(), text.size()) < 0) return;
  }
}

void hold_interrupt(int signal) {
  std::signal(signal, SIG_DFL);
  has_held_interrupt = true;
  print_running_case("\nexactops: interrupted in the case ",
                     "; press Ctrl-C again not to wait for the kernel\n");
}

void name_the_case(int signal, siginfo_t* info, void* /*context*/) {
  print_running_case("\nexactops: the kernel crashed in the case ",
                     "; with the option isolate, the sweep goes on\n");
  for (std::size_t i = 0; i < fatal_signals.size(); ++i) {
    if (fatal_signals[i] == signal) replaced_actions[i].put_back(signal);
  }
  // A faulting instruction runs again, and faults again. A signal that was sent must be resent.
  if (info->si_code <= 0 || signal == SIGABRT || signal == SIGTRAP) std::raise(signal);
}

// A handler needs a stack of its own when the kernel has overflowed the thread's.
void provide_signal_stack() {
  static std::array<std::byte, 1 << 16> stack;
  static std::atomic_flag is_taken;
  stack_t current{};
  if (sigaltstack(nullptr, &current) != 0 || (current.ss_flags & SS_DISABLE) == 0) return;
  if (is_taken.test_and_set()) return;
  current.ss_sp = stack.data();
  current.ss_size = stack.size();
  current.ss_flags = 0;
  sigaltstack(&current, nullptr);
}

}  // namespace

CrashNotice::CrashNotice() {
  const std::scoped_lock lock(notices_mutex);
  if (notices++ != 0) return;
  provide_signal_stack();
  struct sigaction action {};
  action.sa_sigaction = name_the_case;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (std::size_t i = 0; i < fatal_signals.size(); ++i) {
    struct sigaction replaced {};
    sigaction(fatal_signals[i], &action, &replaced);
    if (replaced.sa_sigaction != name_the_case) replaced_actions[i].push(replaced);
  }
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler == SIG_DFL) std::signal(SIGINT, hold_interrupt);
}

CrashNotice::~CrashNotice() {
  const std::scoped_lock lock(notices_mutex);
  if (--notices != 0) return;
  struct sigaction current {};
  sigaction(SIGINT, nullptr, &current);
  if (current.sa_handler == hold_interrupt) std::signal(SIGINT, SIG_DFL);
  resume_interrupt();
  for (std::size_t i = 0; i < fatal_signals.size(); ++i) {
    sigaction(fatal_signals[i], nullptr, &current);
    // A handler that the kernel's runtime has installed in the meantime stays.
    if (current.sa_sigaction == name_the_case) replaced_actions[i].put_back(fatal_signals[i]);
  }
}

#endif

}  // namespace exactops::verify
