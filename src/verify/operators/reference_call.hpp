// Calls a user's reference on one case's inputs, and refuses a reference that misbehaves.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <exactops/verify/reference.hpp>

#include "verify/operators/answers.hpp"

namespace exactops::verify {

// A reference in any language. The inputs are row-major, and `owner` keeps their memory alive. The
// result should have `dtype`, but any real float will do for another.
using ReferenceFunction = std::function<WipedTensor(
    const std::vector<View>& inputs, const std::shared_ptr<const void>& owner, DType dtype)>;

struct ReferenceDefinition {
  ReferenceFunction function;
  ReferenceOptions options;

  // Throws Error: "the reference NAME", and then `what` it did.
  [[noreturn]] void blame(std::string_view what) const;
};

class ReferenceCall {
 public:
  // Copies the inputs. An elementwise reference's are broadcast to `shape`.
  ReferenceCall(std::shared_ptr<const ReferenceDefinition> reference,
                const std::vector<ConstView>& inputs, DType result, const Shape& shape);

  // The function's result, before any rounding. Further calls check that it repeats, and that an
  // elementwise function gives the same for parts of its inputs.
  [[nodiscard]] WipedTensor checked_answer() const;

  // Gives an input's element as a faulty kernel would see it. `type` is what the function gets.
  using Change = std::function<Bits(std::size_t input, const ElementType& type, Bits element)>;
  // The `count` results from `first` on, for changed inputs. Unless the function is elementwise,
  // they must be all of them.
  [[nodiscard]] WipedTensor answer_with(const Change& change, std::int64_t first,
                                        std::int64_t count) const;

  // The inputs' own, before any widening.
  std::vector<DType> dtypes;

 private:
  using Inputs = std::vector<WipedTensor>;
  // Consecutive elements of each input, as a vector.
  struct Part {
    std::int64_t first;
    std::int64_t count;
  };

  [[nodiscard]] WipedTensor call(const Inputs& inputs, std::optional<Part> part) const;
  void require_type(const Tensor& answer, const Shape& first_input) const;
  void require_unchanged(const std::vector<std::size_t>& digests) const;
  void require_repeatable(const Tensor& answer, std::optional<Part> part) const;
  void require_same_for(Part part, const Tensor& whole) const;
  [[nodiscard]] bool is_rounding_noise(const ElementType& type, Bits a, Bits b,
                                       std::int64_t position) const;
  [[nodiscard]] std::vector<std::int64_t> differences(const Tensor& answer, std::int64_t first,
                                                      const Tensor& other) const;

  std::shared_ptr<const ReferenceDefinition> reference_;
  DType result_;
  // As the function gets them.
  Inputs inputs_;
};

}  // namespace exactops::verify
