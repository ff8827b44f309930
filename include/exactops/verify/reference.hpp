// Tests a kernel of any operator against the user's own reference (docs/references.md).
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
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

// An input or an output of a reference.
struct Arg {
  // An input of a reference that has no signature is only a name.
  Arg(const char* own_name) : name(own_name) {}
  Arg(std::string own_name) : name(std::move(own_name)) {}
  Arg(std::string own_name, std::string axes, std::optional<DType> fixed_dtype = {},
      std::optional<std::pair<double, double>> low_and_high = {})
      : name(std::move(own_name)),
        shape(std::move(axes)),
        dtype(fixed_dtype),
        range(low_and_high) {}

  std::string name;
  // Axes between spaces, each a sum of products of dimensions and integers, as in "T H 2*D".
  std::optional<std::string> shape{};
  // Without one, the tensor has the sweep's.
  std::optional<DType> dtype{};
  // An input's lowest and highest value.
  std::optional<std::pair<double, double>> range{};
  // These are set by Index.
  std::optional<std::string> below{};
  std::vector<std::int64_t> also{};
  bool unique = false;
  // For an output of indices into the last axis of an input, as an argmax or a top-k has: that
  // input's name. The kernel may then pick any of the elements that are equal there.
  std::optional<std::string> ties_in{};
};

// An input that holds indices from 0 to under `limit`, which is written like an axis.
struct Index : Arg {
  Index(std::string own_name, std::string axes, std::string limit,
        std::vector<std::int64_t> sentinels = {}, bool is_unique = false,
        DType index_dtype = DType::int64)
      : Arg(std::move(own_name), std::move(axes), index_dtype) {
    below = std::move(limit);
    also = std::move(sentinels);
    unique = is_unique;
  }
};

// The sizes that a dimension may take: one, a list, or a range. By default, any from 1 up.
struct Sizes {
  Sizes() = default;
  Sizes(std::int64_t size) : listed{size} {}
  Sizes(std::initializer_list<std::int64_t> sizes) : Sizes(std::vector(sizes)) {}
  Sizes(std::vector<std::int64_t> sizes) : listed(std::move(sizes)) {
    if (listed.empty()) last = 0;
  }
  // Both ends are included.
  static Sizes range(std::int64_t from, std::int64_t to, std::int64_t every = 1) {
    Sizes sizes;
    sizes.first = from;
    sizes.last = to;
    sizes.step = every;
    return sizes;
  }

  // If this is empty, the range counts.
  std::vector<std::int64_t> listed{};
  std::int64_t first = 1;
  std::int64_t last = std::int64_t{1} << 33;
  std::int64_t step = 1;
};

struct ReferenceOptions {
  // For reports and case ids. Characters other than letters, digits, - and _ become _.
  std::string name = "reference";
  // 1 to 16 inputs. If they have shapes, the reference has a signature, and needs `outputs`.
  std::vector<Arg> inputs{"x"};
  // Up to 16. An output with an input's name is written in place.
  std::vector<Arg> outputs{};
  // Each scalar's name, and the values to try.
  std::vector<std::pair<std::string, std::vector<Scalar>>> scalars{};
  std::vector<std::pair<std::string, Sizes>> dims{};
  // Changes the generated inputs, for data with structure. It gets them as the function does.
  std::function<void(const std::vector<View>& inputs)> prepare{};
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
  // Whether the function also works when its real floats, `out` too, are all float32.
  // `rounding` then allows for what the formula loses in float32 (docs/rounding.md).
  bool takes_float32 = false;
  // With a signature: whether integer outputs reach the function as float64, to be rounded by us.
  bool unrounded_integers = false;
  // Dimensions whose sizes the function and the kernel get as further scalars, after `scalars`.
  std::vector<std::string> pass_dims{};
};

struct Reference {
  // Fills `out`. All tensors are row-major without gaps, and an elementwise operator's inputs are
  // already broadcast to the shape of `out`. It is called on the calling thread, at least twice for
  // each case.
  using Function = std::function<void(const std::vector<ConstView>& inputs, const View& out)>;

  // The same for several outputs, or scalars. It fills all of an output that is in place too, which
  // is not the input's memory.
  using GeneralFunction =
      std::function<void(const std::vector<ConstView>& inputs, const std::vector<View>& outputs,
                         const std::vector<Scalar>& scalars)>;

  explicit Reference(Function fill, ReferenceOptions how = {})
      : function(std::move(fill)), options(std::move(how)) {}

  Reference(GeneralFunction fill, ReferenceOptions how)
      : general_function(std::move(fill)), options(std::move(how)) {}

  // One of the two is set.
  Function function;
  GeneralFunction general_function;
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
// For a signature. The input of an output that is in place is what it held before the kernel ran.
EXACTOPS_API Report check(const Reference& reference, const std::vector<ConstView>& inputs,
                          const std::vector<ConstView>& outputs, const std::vector<Scalar>& scalars,
                          const CheckOptions& options = {});
EXACTOPS_API Case generate(const Reference& reference, const std::vector<DType>& dtypes,
                           const std::vector<Shape>& shapes, const GenerateOptions& options = {});

}  // namespace exactops::verify
