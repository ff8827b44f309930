#include "gil.hpp"

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace exactops::python {
namespace {

// The GIL is taken back with this, and it is null while the thread holds the GIL. PyGILState_Ensure
// would crash once Python has shut down.
thread_local PyThreadState* released_state = nullptr;

std::atomic<int> threads_without_gil = 0;

// Guards a call of Python's C API. That throws nothing, so only the thread's end can unwind it.
struct SleepIfUnwound {
  bool returned = false;

  ~SleepIfUnwound() {
    if (returned) return;
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
};

// Inlined into a noexcept destructor, it could abort without running the guard.
[[gnu::noinline]] void take_gil() {
  --threads_without_gil;
  SleepIfUnwound guard;
  PyEval_RestoreThread(std::exchange(released_state, nullptr));
  guard.returned = true;
}

void release_gil() {
  ++threads_without_gil;
  released_state = PyEval_SaveThread();
}

}  // namespace

void wait_for_daemon_threads() {
  // Long work asks for the GIL many times a second. The limit is for a forked child, which counts
  // threads that only its parent has.
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  while (threads_without_gil > 0 && std::chrono::steady_clock::now() < limit) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

WithoutGil::WithoutGil() { release_gil(); }
WithoutGil::~WithoutGil() { take_gil(); }

WithGil::WithGil() : was_released_(released_state != nullptr) {
  if (was_released_) take_gil();
}

WithGil::~WithGil() {
  if (was_released_) release_gil();
}

nb::object call_with_tuple(nb::handle function, const nb::tuple& arguments) {
  SleepIfUnwound guard;
  PyObject* const result = PyObject_CallObject(function.ptr(), arguments.ptr());
  guard.returned = true;
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

}  // namespace exactops::python
