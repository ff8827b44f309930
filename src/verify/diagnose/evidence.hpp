#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "verify/base/significance.hpp"
#include "verify/faults/cause.hpp"

namespace exactops::verify {

// One cause's answer on one observation.
struct Evidence {
  enum class Answer : std::uint8_t {
    ruled_out,
    // The cause fits, but so might chance. For an experiment: it could not be made.
    unknown,
    shown,
  };

  static Evidence ruled_out() { return {}; }
  static Evidence unknown() { return {.answer = Answer::unknown}; }
  // For what was seen directly, such as a changed guard or the result of an experiment.
  static Evidence seen(const Cause& cause, std::string detail, std::int64_t elements = 0) {
    return {&cause, Answer::shown, elements, std::move(detail)};
  }
  // For a prediction that matches this many wrong elements.
  static Evidence fitted(const Cause& cause, Significance significance, std::int64_t elements,
                         std::string detail) {
    const Answer answer = is_significant(significance.bits()) ? Answer::shown : Answer::unknown;
    return {&cause, answer, elements, std::move(detail), std::move(significance)};
  }

  [[nodiscard]] bool is_shown() const { return answer == Answer::shown; }

  const Cause* cause = nullptr;
  Answer answer = Answer::ruled_out;
  // How many wrong elements it explains.
  std::int64_t elements = 0;
  // Sentences on where and how the cause acts.
  std::string detail{};
  Significance significance{};
  // The output that it is about.
  std::size_t output = 0;

  // The cause's fault model gives every element of the output, right or wrong.
  bool reproduces_output = false;
  // It holds even if nothing explains the output's other wrong elements.
  bool stands_alone = false;
  // The results were stored at the wrong addresses, which accounts for stray writes too.
  bool moves_output = false;
};

}  // namespace exactops::verify
