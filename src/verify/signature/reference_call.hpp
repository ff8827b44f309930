// Calls a user's reference on one case's inputs, and refuses a reference that misbehaves.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "verify/signature/signature.hpp"

namespace exactops::verify {

class ReferenceCall {
 public:
  // One for each input, or for each output.
  using Tensors = std::vector<WipedTensor>;

  // Copies the inputs. An elementwise reference's are broadcast to the shape of its output. Unless
  // it `knows_shapes`, the shapes in `outputs` mean nothing, and the function may return any.
  ReferenceCall(SignaturePtr signature, const std::vector<ConstView>& inputs,
                std::vector<Scalar> scalars, std::vector<TensorType> outputs,
                bool knows_shapes = true);

  // The function's results, before any rounding. Further calls check that they repeat, and that an
  // elementwise function gives the same for parts of its inputs.
  [[nodiscard]] Tensors checked_answers() const;

  // The results of one call on other row-major inputs, which have the shapes of inputs().
  [[nodiscard]] Tensors answers_for(const Tensors& inputs) const;

  // The same for inputs that no case has. Throws Error if the function rejects them, in any
  // language.
  [[nodiscard]] Tensors answers_for_unusual(const Tensors& inputs) const;

  // The same for inputs whose real floats may be float32, with each scalar that is a float
  // multiplied by a factor. There are no results if the function cannot take them.
  [[nodiscard]] Tensors probe(const Tensors& inputs, double scalar_factor) const;

  // Gives an input's element as a faulty kernel would see it. `type` is what the function gets.
  using Change = std::function<Bits(std::size_t input, const ElementType& type, Bits element)>;
  // The `count` results of an output from `first` on, for changed inputs. Unless the function is
  // elementwise, they must be all of them.
  [[nodiscard]] WipedTensor answer_with(const Change& change, std::size_t output,
                                        std::int64_t first, std::int64_t count) const;

  // The same call on other inputs of the same types.
  [[nodiscard]] std::shared_ptr<const ReferenceCall> with_inputs(
      const std::vector<ConstView>& inputs) const;

  [[nodiscard]] const Signature& signature() const { return *signature_; }
  [[nodiscard]] const std::vector<Scalar>& scalars() const { return scalars_; }
  // As the function gets them: row-major, and widened if the signature asks for that.
  [[nodiscard]] const Tensors& inputs() const { return inputs_; }
  // The types after rounding.
  [[nodiscard]] const std::vector<TensorType>& outputs() const { return outputs_; }

  // The inputs' own, before any widening.
  std::vector<DType> dtypes;

 private:
  // Consecutive elements of each input, as a vector.
  struct Part {
    std::int64_t first;
    std::int64_t count;
  };

  [[nodiscard]] Tensors call(const Tensors& inputs, std::optional<Part> part) const;
  void require_type(std::size_t output, const Tensor& answer, const Shape& shape) const;
  void require_unchanged(const std::vector<std::size_t>& digests) const;
  void require_repeatable(const Tensors& answers, std::optional<Part> part) const;
  void require_same_for(Part part, const WipedTensor& all) const;
  [[nodiscard]] bool is_rounding_noise(const ElementType& type, Bits a, Bits b,
                                       std::int64_t position) const;
  [[nodiscard]] std::vector<std::int64_t> differences(DType result, const Tensor& answer,
                                                      std::int64_t first,
                                                      const Tensor& other) const;

  SignaturePtr signature_;
  Tensors inputs_;
  std::vector<Scalar> scalars_;
  std::vector<TensorType> outputs_;
  bool knows_shapes_;
  bool is_probe_ = false;
  // What the function's real floats are, if the signature widens them.
  DType floats_ = DType::float64;
};

}  // namespace exactops::verify
