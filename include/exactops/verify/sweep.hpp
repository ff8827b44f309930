// Calls a kernel on many cases, and owns everything around each call (docs/sweep.md).
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <exactops/export.hpp>
#include <exactops/options.hpp>
#include <exactops/verify/check.hpp>
#include <exactops/verify/operation.hpp>
#include <exactops/view.hpp>

namespace exactops {
namespace detail {

// One dtype, or one for each input.
struct InputDTypes : std::vector<DType> {
  InputDTypes(DType both) : vector{both} {}
  InputDTypes(DType first, DType second) : vector{first, second} {}
  InputDTypes(std::vector<DType> each) : vector(std::move(each)) {}
};

}  // namespace detail

namespace verify {

struct SweepOptions {
  // Empty: all that the operator takes. An entry is one dtype, or Mul's pair.
  std::vector<detail::InputDTypes> dtypes{};
  // Empty: ours. An entry has one shape for each input, or one for both. For eye it is the
  // output's.
  std::vector<std::vector<Shape>> shapes{};
  // all, or any of contiguous, offset, padded, transposed, strided, reversed, expanded, in-place,
  // aliased, fenced and far.
  std::vector<std::string> layouts{"contiguous"};
  // As in CheckOptions.
  std::string accept{};
  std::vector<std::string> allow{};
  std::uint64_t seed = 0;
  Options options{};
  Progress progress{};
  // If there are any, just these cases run. An id has its own dtypes, shapes, layout and seed.
  std::vector<std::string> ids{};

  // smoke, standard or deep.
  std::string effort = "standard";
  // The kernel's domain. Cases are made inside it.
  // The output's ranks. Empty: all.
  std::vector<int> ranks{};
  // The last dimension is a multiple of this.
  std::int64_t multiple_of = 1;
  // The later inputs' shapes, while the first has the output's: any of equal, scalar, row and
  // column. Empty: any broadcast.
  std::vector<std::string> operands{};
  // Of any one tensor.
  std::optional<std::int64_t> max_elements{};
  // hard, finite or ordinary.
  std::string data = "hard";

  // The sweep stops after this many failures.
  std::optional<std::int64_t> max_failures{};
  // Calls the kernel in a child process, so that a crash fails only its case.
  bool isolate = false;
  // The seconds that one call may take. It implies `isolate`.
  std::optional<double> timeout{};
};

// A kernel throws this to decline a case. The message is the reason, by which cases are counted.
class EXACTOPS_API Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What a kernel is given. The memory lasts until it returns.
struct SweepCase {
  std::string id;
  Operation operation;
  std::vector<ConstView> inputs;
  // The first of `outputs`.
  View output;
  // Each tensor's whole allocation, with its guards and gaps, to copy to a device and back. In
  // place, the output and one input have the same.
  std::vector<std::span<std::byte>> input_buffers;
  std::span<std::byte> output_buffer;
  // In the order of the reference's outputs and scalars.
  std::vector<View> outputs{};
  std::vector<std::span<std::byte>> output_buffers{};
  std::vector<Scalar> scalars{};
};

struct SweepFailure {
  std::string id;
  Report report;
};

struct SweepReport {
  bool passed = false;
  std::int64_t cases = 0;
  // Smallest first.
  std::vector<SweepFailure> failures;
  // The ids of the causes that the text blames.
  std::vector<std::string> causes;
  std::string text;
  std::string json;
  // The cases that the kernel declined. They are not among `cases`.
  std::int64_t skipped = 0;
  // The report with pictures, as one HTML page that needs no other file.
  std::string html{};
  // As in Report, over all cases and outputs.
  std::optional<double> margin{};
  std::optional<double> resolution{};
  std::int64_t untested = 0;
};

// The kernel is called on this thread. An exception from it fails that case. The gather's sections
// vary if they are left at 0, 0, 0. Bad options, and options that select no case, throw Error.
EXACTOPS_API SweepReport sweep(const Operation& operation,
                               const std::function<void(const SweepCase&)>& kernel,
                               const SweepOptions& options = {});

// The ids of the cases that the same sweep runs.
EXACTOPS_API std::vector<std::string> sweep_ids(const Operation& operation,
                                                const SweepOptions& options = {});

}  // namespace verify
}  // namespace exactops
