#pragma once

#include <stdexcept>
#include <string>

#include <exactops/export.hpp>

namespace exactops {

enum class ErrorCode { dtype, shape, layout, argument, backend };

// A refused call. Nothing has been written (T5).
class EXACTOPS_API Error : public std::invalid_argument {
 public:
  Error(ErrorCode code, const std::string& message) : std::invalid_argument(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace exactops
