#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include <exactops/semantics/interleaved_mrope.hpp>

namespace exactops::verify {

enum class Operator { mul, inv, atan_grad, eye, eye_diagonal, interleaved_mrope };

// An operator with its attributes.
struct Operation {
  Operator op = Operator::mul;
  Sections sections{};      // interleaved_mrope
  std::int64_t offset = 0;  // eye and eye_diagonal
};

// An argument of a user's operator that is not a tensor. std::monostate is Python's None.
using Scalar = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

// Called now and then, on the calling thread, with the share of the stage that is done.
using Progress = std::function<void(std::string_view stage, double done)>;

}  // namespace exactops::verify
