#include "progress.hpp"

#include <cstdio>
#include <utility>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <fmt/format.h>

namespace exactops::cli {
namespace {

using Clock = std::chrono::steady_clock;

// Work that is quicker than this shows nothing.
constexpr std::chrono::milliseconds interval{200};

}  // namespace

ProgressLine::ProgressLine() : next_(Clock::now() + interval) {
  if (isatty(fileno(stderr)) != 0) {
    report = [this](std::string_view stage, double done) { show(stage, done); };
  }
}

void ProgressLine::show(std::string_view stage, double done) {
  if (Clock::now() < next_) return;
  next_ = Clock::now() + interval;
  shown_ = true;
  fmt::print(stderr, "\r\033[K{} {:.0f}%", stage, 100 * done);
}

void ProgressLine::clear() {
  if (std::exchange(shown_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace exactops::cli
