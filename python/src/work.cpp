#include "work.hpp"

namespace exactops::python {

void LongWork::check_signals() {
  // Taking the GIL from a busy thread costs 5 ms.
  constexpr std::chrono::milliseconds interval{50};
  const auto now = std::chrono::steady_clock::now();
  if (now - last_check_ < interval) return;
  last_check_ = now;
  const WithGil acquired;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

verify::Progress LongWork::progress() {
  return [this](std::string_view stage, double done) {
    check_signals();
    if (line_.report) line_.report(stage, done);
  };
}

}  // namespace exactops::python
