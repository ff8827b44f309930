#include "verify/rounding/error_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace exactops::verify {
namespace {

// A few random moves give a sample of the sensitivity, and not its maximum.
constexpr double sensitivity_factor = 2;
// A kernel may arrange the formula otherwise than the reference, and lose a few more bits.
constexpr double formula_factor = 8;
// Several long sums may feed one result, and their errors do not average out as random moves do.
constexpr double cancelling_sum_factor = 3;

double longest_sum_of(const Formula& formula, const Tensor& output) {
  if (formula.is_elementwise) return 0;
  std::int64_t longest = 0;
  for (const Formula::Input& input : formula.inputs) {
    // A sum runs along one axis, or over all the axes that the output lacks.
    for (const std::int64_t length : input.values->shape()) longest = std::max(longest, length);
    longest = std::max(
        longest, input.values->element_count() / std::max<std::int64_t>(output.element_count(), 1));
  }
  return static_cast<double>(longest);
}

std::vector<double> largest_inputs_of(const Formula& formula, std::size_t results) {
  std::vector<double> largest(formula.is_elementwise ? results : 1);
  for (const Formula::Input& input : formula.inputs) {
    if (!ElementType(input.values->dtype()).is_float()) continue;
    const WipedTensor parts = parts_as_float64(input.values);
    const std::span<const double> values = parts->elements<double>();
    const bool is_aligned = values.size() == largest.size();
    for (std::size_t i = 0; i < values.size(); ++i) {
      double& size = largest[is_aligned ? i : i * largest.size() / values.size()];
      if (std::isfinite(values[i])) size = std::max(size, std::abs(values[i]));
    }
  }
  return largest;
}

}  // namespace

ErrorModel::ErrorModel(const Formula& formula, std::size_t output, const Precision& precision)
    : precision_(precision),
      centres_(parts_as_float64(formula.outputs[output].values)),
      is_elementwise_(formula.is_elementwise),
      is_whole_(!ElementType(formula.outputs[output].dtype).is_float() &&
                std::all_of(centres().begin(), centres().end(),
                            [](double value) { return value == std::floor(value); })),
      longest_sum_(longest_sum_of(formula, *formula.outputs[output].values)),
      largest_inputs_(largest_inputs_of(formula, centres().size())) {
  responses.resize(centres().size());
  if (is_elementwise_ || centres_->shape().size() < 2) return;
  row_length_ = static_cast<std::size_t>(centres_->shape().back());
  for (std::size_t first = 0; first < responses.size(); first += row_length_) {
    rows_.push_back({mean_magnitude(centres().subspan(first, row_length_))});
  }
}

void ErrorModel::pool_formula_errors() {
  const auto length = static_cast<double>(row_length_);
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    double mean = 0;
    for (const Response& each : std::span(responses).subspan(row * row_length_, row_length_))
      mean += each.formula_error / length;
    rows_[row].formula_error = mean;
  }
}

double ErrorModel::largest_input(std::size_t i) const {
  return largest_inputs_[is_elementwise_ ? i : 0];
}

// A step that underflows may be multiplied by an input later. A library's exp flushes its results
// in a softmax, while a lone elementwise result should keep its subnormals.
double ErrorModel::underflow(double largest) const {
  const double narrow = precision_.narrow_underflow * std::max(largest, 1.0);
  if (is_elementwise_) return narrow + precision_.least_normal * precision_.step_error;
  return narrow + precision_.least_normal * std::max(largest, 1.0);
}

double ErrorModel::radius(std::size_t i) const {
  const Response& response = responses[i];
  const double step = precision_.step_error;
  const double centre = static_cast<const double*>(centres_->data())[i];
  if (is_copy) return 0;
  if (response.may_be_nan) return std::numeric_limits<double>::infinity();
  if (!std::isfinite(centre)) return 0;
  // An integer may differ only by as much as the reference's did under the probes.
  if (is_whole_) return std::max(response.sensitivity * step, response.formula_error);

  const double size = std::abs(centre);
  const double conditioning =
      sensitivity_factor *
      (step * response.sensitivity + precision_.wide_step_error * response.parameter_sensitivity);
  const double terms = response.has_long_sum ? longest_sum_ : std::min(longest_sum_, short_sum);
  // A result that is not zero and does not move is a constant, and shares no step with its row.
  const bool shares_row = !rows_.empty() && (response.sensitivity > 0 || size == 0);
  const Row row = shares_row ? rows_[i / row_length_] : Row();

  // The reference's sums are probably pairwise, and the error of one in sequence grows as a random
  // walk does.
  const double formula = (formula_factor + 2 * std::sqrt(terms)) * (precision_.unit / 0x1p-24) *
                         std::max(response.formula_error, row.formula_error);

  // The size of the steps from which a small result may have been left by cancellation, as in 1 +
  // erf(x) or 1 - tanh(x)^2. Such a tail is exponential, which shows in a sensitivity of many times
  // the result. For x^n that is only n times, and n is seldom above 4.
  const double before_tail = response.sensitivity > 4 * size ? response.faded_size : 0;
  const double largest = largest_input(i);
  const double typical =
      std::min(std::max({response.flipped_size, before_tail, row.size}), largest);

  // Each addition of a sum in sequence may err in the same direction, by half a unit of the total
  // on average. Cancellation magnifies that, and a logarithm turns it into an absolute error. A
  // sensitivity of twice the result is that of a product, which cancels nothing.
  const double cancelled = std::max(response.sensitivity - 2 * size, 0.0);
  const double sums = terms / 2 * precision_.unit *
                      (std::max(size, std::min(typical, 1.0)) + cancelling_sum_factor * cancelled);

  return step * (size + typical) + conditioning + formula + sums + underflow(largest);
}

Bound ErrorModel::bound() const {
  WipedTensor tensor = make_wiped({DType::float64, {2, std::ssize(responses)}});
  const std::span<double> values = tensor->elements<double>();
  std::copy(centres().begin(), centres().end(), values.begin());
  for (std::size_t i = 0; i < responses.size(); ++i) values[responses.size() + i] = radius(i);
  return Bound(std::move(tensor));
}

}  // namespace exactops::verify
