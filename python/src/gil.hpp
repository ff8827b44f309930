// Releasing and taking the GIL, and calling Python, in ways that are safe in a daemon thread.
//
// Once Python has begun to exit, versions before 3.14 end a thread that asks for the GIL by
// unwinding its stack. That aborts the process at a noexcept function, and runs destructors that
// need the GIL. Here such a thread sleeps until the process is gone instead, as in later versions.
#pragma once

#include <utility>

#include "module.hpp"

namespace exactops::python {

// Releases the GIL for as long as it lives.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();
};

// Holds the GIL for as long as it lives. Outside a WithoutGil the thread has it, so this does
// nothing.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();

 private:
  bool was_released_;
};

// Returns once every thread that works without the GIL has asked for it again, and so sleeps. It
// must run between Python's shutdown and the destructors of the static tables that such work reads.
void wait_for_daemon_threads();

nb::object call_with_tuple(nb::handle function, const nb::tuple& arguments);

// Calls a function that is written in Python, and so may give up the GIL at any point.
template <class... Arguments>
nb::object call_python(nb::handle function, Arguments&&... arguments) {
  return call_with_tuple(function, nb::make_tuple(std::forward<Arguments>(arguments)...));
}

}  // namespace exactops::python
