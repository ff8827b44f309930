// Tests a kernel of any operator against the user's own reference (docs/references.md).
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <exactops/export.hpp>
#include <exactops/verify/check.hpp>
#include <exactops/verify/generate.hpp>
#include <exactops/verify/sweep.hpp>
#include <exactops/view.hpp>

namespace exactops::verify {

struct ReferenceOptions {
  // For reports and case ids. Characters other than letters, digits, - and _ become _.
  std::string name = "reference";
  // The names of 1 to 16 inputs.
  std::vector<std::string> inputs{"x"};
  // Whether an elementwise operator's inputs may have different shapes.
  bool broadcast = false;
  // Whether each result depends only on the input elements at its own position. If not, a sweep
  // needs `shapes`.
  bool elementwise = true;
  // Whether real floats reach the function as float64, and leave it as float64 to be rounded once.
  bool widen = true;
  // A dtype, or the index of the input whose dtype the result has.
  std::variant<int, DType> result_dtype = 0;
  // The result's shape, if the operator is not elementwise. By default it is the first input's.
  std::function<Shape(const std::vector<Shape>& inputs)> result_shape{};
  // Whether the function also works when its real floats, `out` too, are all float32. The rule
  // `rounding` then allows for what the formula loses in float32 (docs/rounding.md).
  bool takes_float32 = false;
};

struct Reference {
  // Fills `out`. All tensors are row-major without gaps, and an elementwise operator's inputs are
  // already broadcast to the shape of `out`. It is called on the calling thread, at least twice for
  // each case.
  using Function = std::function<void(const std::vector<ConstView>& inputs, const View& out)>;

  explicit Reference(Function fill, ReferenceOptions how = {})
      : function(std::move(fill)), options(std::move(how)) {}

  Function function;
  ReferenceOptions options;
};

// As for the library's operators, except that SweepCase::operation means nothing. Each throws Error
// if the reference throws, changes its inputs, leaves a result unwritten, gives two answers, or is
// not elementwise though declared so.
EXACTOPS_API SweepReport sweep(const Reference& reference,
                               const std::function<void(const SweepCase&)>& kernel,
                               const SweepOptions& options = {});
EXACTOPS_API std::vector<std::string> sweep_ids(const Reference& reference,
                                                const SweepOptions& options = {});
EXACTOPS_API Report check(const Reference& reference, const std::vector<ConstView>& inputs,
                          const ConstView& actual, const CheckOptions& options = {});
EXACTOPS_API Case generate(const Reference& reference, const std::vector<DType>& dtypes,
                           const std::vector<Shape>& shapes, const GenerateOptions& options = {});

}  // namespace exactops::verify
