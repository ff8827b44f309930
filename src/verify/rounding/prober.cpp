#include "verify/rounding/prober.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace exactops::verify {
namespace {

// A move that is too small to cross a threshold unless it starts there, and large enough for
// float64 to measure the response to a thousandth.
constexpr double tiny_move = 0x1p-42;
// A relative response to a tiny move that is above this may be a jump, and not a slope. It
// is that of a condition number of 2^14. Steeper slopes are left to larger moves.
constexpr double largest_slope = 0x1p-28;
// A move of about the size of float32's errors.
constexpr double small_move = 0x1p-20;
// A move that changes the direction of each rounding in float32 at random, and leaves the
// magnitudes as they are.
constexpr double nearby_move = 0x1p-6;
// A float16 step may hold an input divided by a constant, as x / 50 in a soft cap, and underflow
// that much sooner than the input does. A larger one would blunt the test of rows of small values.
constexpr double usual_divisor = 32;
// To tell long sums from short ones, a quarter of the inputs are changed, three times. Then a sum
// of more than short_sum terms stays the same once in 10^8, and a result of two inputs changes in
// all of three such moves once in 12.
constexpr std::uint64_t sparse_period = 4;
constexpr std::uint64_t sparse_moves = 3;
// Each move pushes a computed tie, such as 63.5, up or down at random, and one sweep may hold
// thousands.
constexpr std::uint64_t moves_at_ties = 24;
constexpr std::uint64_t moves_when_stretched = 3;

// What is not finite says nothing about the size of a rounding error.
double gap(double a, double b) {
  const double difference = std::abs(a - b);
  return std::isfinite(difference) ? difference : 0;
}

void raise_to(double& largest, double value) { largest = std::max(largest, value); }

// A slope responds to a tiny move far less than to a real one, and a jump responds alike to both.
bool is_jump(double tiny_change, double change) { return tiny_change > change / 16; }

// From the results for a small move and for the same move made tiny. It is 0 at a jump.
double slope_of(double unmoved, double moved_result, double nudged_result) {
  if (is_jump(gap(nudged_result, unmoved), gap(moved_result, unmoved))) return 0;
  // The lesser, since the small move may have crossed a threshold.
  return std::min(gap(moved_result, unmoved) / small_move, gap(nudged_result, unmoved) / tiny_move);
}

const double* values_of(const WipedTensor& tensor) {
  return static_cast<const double*>(tensor->data());
}

Formula::Tensors as_float64(Formula::Tensors tensors) {
  for (WipedTensor& tensor : tensors) tensor = parts_as_float64(tensor);
  return tensors;
}

// Whether float32 has bits enough for the value, as it has for an input or a constant. The range
// does not matter.
bool fits_in_float32(double value) {
  return (std::bit_cast<Bits>(value) & ((Bits{1} << 29) - 1)) == 0;
}

bool may_be_copy(const Formula& formula, std::span<const double> results) {
  return formula.is_float64 || std::all_of(results.begin(), results.end(), fits_in_float32);
}

// A sum, a softmax or an attention over a single element is a copy by chance, and not by design.
bool has_axis_of_one(const Formula& formula) {
  return !formula.is_elementwise &&
         std::any_of(formula.inputs.begin(), formula.inputs.end(), [](const Formula::Input& input) {
           const Shape& shape = input.values->shape();
           return std::find(shape.begin(), shape.end(), 1) != shape.end();
         });
}

// There are none if the formula has an axis of one that cannot be stretched.
Formula::Tensors results_for_marked_inputs(const Formula& formula) {
  if (!has_axis_of_one(formula)) return formula.call(Moves(formula, 0).watermarked(), 1);
  const std::optional<Formula> longer = formula.stretched ? formula.stretched() : std::nullopt;
  if (!longer || has_axis_of_one(*longer)) return {};
  return longer->call(Moves(*longer, 0).watermarked(), 1);
}

}  // namespace

Prober::Prober(Formula formula, Steps steps)
    : formula_(std::move(formula)),
      precision_(steps, formula_.is_float64),
      // Float64 cannot measure a move of its own rounding errors, so a larger one is scaled down.
      move_size_(std::max(precision_.step_error, small_move)) {
  for (std::size_t k = 0; k < formula_.outputs.size(); ++k) {
    models_.emplace_back(formula_, k, precision_);
  }
  // A kernel with narrow steps may round what it copies.
  if (steps == Steps::float32) find_copies();
  if (!std::all_of(models_.begin(), models_.end(), std::mem_fn(&ErrorModel::is_copy))) {
    probe_further();
  }
}

bool Prober::probe_further() {
  // Those that most often settle an honest kernel's case come first. Random ones recur, since one
  // draw may happen to leave a result where it was.
  static constexpr std::array schedule{&Prober::try_tiny_move,
                                       &Prober::try_tiny_move,
                                       &Prober::try_all_signs_flipped,
                                       &Prober::try_float32,
                                       &Prober::try_tiny_move,
                                       &Prober::try_moved_integers,
                                       &Prober::try_moved_scalars,
                                       &Prober::find_long_sums,
                                       &Prober::try_move_and_its_opposite,
                                       &Prober::try_faded_inputs,
                                       &Prober::try_random_signs,
                                       &Prober::try_float32_scaled,
                                       &Prober::try_tiny_move,
                                       &Prober::try_move_and_its_opposite,
                                       &Prober::try_stretched_case,
                                       &Prober::try_float32_scattered,
                                       &Prober::try_move_of_a_long_sum,
                                       &Prober::try_random_signs,
                                       &Prober::try_float32_scaled,
                                       &Prober::try_move_and_its_opposite,
                                       &Prober::try_tiny_move,
                                       &Prober::try_float32_scattered,
                                       &Prober::try_move_and_its_opposite,
                                       &Prober::try_random_signs,
                                       &Prober::try_float32_scaled,
                                       &Prober::try_move_and_its_opposite,
                                       &Prober::try_float32_scattered,
                                       &Prober::try_float32_scaled,
                                       &Prober::try_move_of_a_long_sum,
                                       &Prober::try_move_and_its_opposite,
                                       &Prober::try_moves_that_keep_ties,
                                       &Prober::find_infinite_terms};
  if (probes_made_ == schedule.size()) return false;
  (this->*schedule[probes_made_])(Moves(formula_, probes_made_));
  ++probes_made_;
  return true;
}

Prober::Results Prober::call(const Formula::Tensors& inputs, double scalar_factor) const {
  return as_float64(formula_.call(inputs, scalar_factor));
}

template <class Visit, class... Each>
void Prober::for_each_result(Visit visit, const Each&... results) {
  if ((results.empty() || ...)) return;
  for (std::size_t k = 0; k < models_.size(); ++k) {
    const std::span<const double> centres = models_[k].centres();
    Response* const responses = models_[k].responses.data();
    [&](const auto*... values) {
      for (std::size_t i = 0; i < centres.size(); ++i)
        visit(responses[i], centres[i], values[i]...);
    }(values_of(results[k])...);
  }
}

// Finds the outputs that only select and copy inputs. That takes marked inputs, since on the case's
// own, softplus(100) = 100 and 2 * 0 = 0 look like copies.
void Prober::find_copies() {
  Results marked;
  for (std::size_t k = 0; k < models_.size(); ++k) {
    if (!may_be_copy(formula_, models_[k].centres())) continue;
    if (marked.empty()) marked = as_float64(results_for_marked_inputs(formula_));
    if (marked.empty()) return;
    const std::span<const double> values = marked[k]->elements<double>();
    // A copy may be padded or clamped with a constant.
    const auto is_kept = [](double value) {
      return has_watermark(value) || fits_in_float32(value);
    };
    models_[k].is_copy =
        std::ranges::all_of(values, is_kept) && std::ranges::any_of(values, has_watermark);
  }
}

void Prober::try_tiny_move(const Moves& moves) {
  const auto note = [](Response& response, double centre, double value) {
    const double change = gap(value, centre);
    if (change <= largest_slope * std::abs(centre)) {
      raise_to(response.sensitivity, change / tiny_move);
    } else if (fits_in_float32(centre) && fits_in_float32(value)) {
      // An index has jumped. Among three equal values, a move and its opposite could both miss
      // that.
      response.is_at_tie = true;
    }
  };
  for_each_result(note, call(moves.scattered(tiny_move)));
}

void Prober::note_parameter_slopes(const Results& moved, const Results& nudged) {
  const auto note = [&](Response& response, double centre, double moved_result,
                        double nudged_result) {
    raise_to(response.parameter_sensitivity, slope_of(centre, moved_result, nudged_result));
  };
  for_each_result(note, moved, nudged);
}

// Scalars move by themselves, since one may be a switch that makes every result jump.
void Prober::try_moved_scalars(const Moves& moves) {
  if (!formula_.has_float_scalars) return;
  const Results moved = call(moves.unchanged(), 1 + small_move);
  note_parameter_slopes(moved, call(moves.unchanged(), 1 + tiny_move));
}

// An integer may be a factor, as a position is in a rotary embedding's angle. A reference that uses
// it as an index rejects a float, or jumps.
void Prober::try_moved_integers(const Moves& moves) {
  for (std::size_t k = 0; formula_.takes_any_dtype && k < formula_.inputs.size(); ++k) {
    const ElementType type(formula_.inputs[k].values->dtype());
    if (type.is_float() || type.dtype == DType::boolean) continue;
    Formula alone;
    alone.inputs = {{parts_as_float64(formula_.inputs[k].values)}};
    const auto results_for = [&](double size) {
      Formula::Tensors inputs = moves.unchanged();
      inputs[k] = Moves(alone, k).scattered(size)[0];
      return call(inputs);
    };
    const Results moved = results_for(small_move);
    if (!moved.empty()) note_parameter_slopes(moved, results_for(tiny_move));
  }
}

void Prober::find_ties(const Moves& moves, const Results& forth, const Results& back) {
  const auto note = [&](Response& response, double centre, double a, double b, double tiny_a,
                        double tiny_b) {
    const double tiny_change = std::max(gap(tiny_a, centre), gap(tiny_b, centre));
    response.is_at_tie |= tiny_change > largest_slope * std::abs(centre) &&
                          is_jump(tiny_change, std::max(gap(a, centre), gap(b, centre)));
    has_ties_ |= response.is_at_tie;
    knows_ties_ = true;
  };
  const Results tiny_forth = call(moves.scattered(tiny_move));
  for_each_result(note, forth, back, tiny_forth, call(moves.scattered(-tiny_move)));
}

// A move of a kernel's own size crosses the thresholds that its errors could cross. At an exact tie
// it must not widen the bound, or a kernel with >= in place of > would pass.
void Prober::try_move_and_its_opposite(const Moves& moves) {
  const double least = precision_.narrow_underflow * usual_divisor;
  const Results forth = call(moves.scattered(move_size_, least));
  const Results back = call(moves.scattered(-move_size_, least));
  if (!knows_ties_) find_ties(moves, forth, back);
  if (!knows_ties_) return;
  const auto note = [&](Response& response, double centre, double a, double b) {
    if (response.is_at_tie) return;
    raise_to(response.sensitivity, std::max(gap(a, centre), gap(b, centre)) / move_size_);
  };
  for_each_result(note, forth, back);
}

// The error of a long sum can be large enough for its square to matter, as in the variance of a
// constant row.
void Prober::try_move_of_a_long_sum(const Moves& moves) {
  double size = 0;
  for (const ErrorModel& model : models_) raise_to(size, model.longest_sum() / 2 * precision_.unit);
  if (size <= move_size_ || !knows_ties_) return;
  const auto note = [&](Response& response, double centre, double value) {
    if (response.has_long_sum && !response.is_at_tie)
      raise_to(response.sensitivity, gap(value, centre) / size);
  };
  for_each_result(note, call(moves.scattered(size)));
}

// A kernel sees a tie between inputs, or with a constant, exactly, and these moves all fall on one
// side of it. They fall on both sides of a computed tie, such as 127 * x / max at 63.5.
void Prober::try_moves_that_keep_ties(const Moves& moves) {
  if (!has_ties_) return;
  const auto note = [&](Response& response, double, double a, double b) {
    if (response.is_at_tie) raise_to(response.sensitivity, gap(a, b) / move_size_);
  };
  const Results first = call(moves.shrunk_alike(move_size_));
  for (std::uint64_t draw = 1; draw < moves_at_ties; ++draw) {
    for_each_result(note, first,
                    call(Moves(formula_, probes_made_ + draw).shrunk_alike(move_size_)));
  }
}

// In a row of one or two elements, terms such as x - mean(x) cancel however the inputs move, and a
// kernel's rounded terms do not. With each element repeated, a move separates them.
void Prober::try_stretched_case(const Moves& /*moves*/) {
  const std::optional<Formula> longer = formula_.stretched ? formula_.stretched() : std::nullopt;
  if (!longer) return;
  const auto shrunk_back = [&](Formula::Tensors results) {
    for (std::size_t k = 0; k < results.size(); ++k) {
      results[k] = resampled(*results[k], formula_.outputs[k].values->shape());
    }
    return as_float64(std::move(results));
  };
  const auto note = [&](Response& response, double, double unmoved, double moved_result,
                        double nudged_result) {
    if (!response.is_at_tie)
      raise_to(response.sensitivity, slope_of(unmoved, moved_result, nudged_result));
  };
  const Results unmoved = shrunk_back(longer->call(Moves(*longer, 0).unchanged(), 1));
  for (std::uint64_t draw = 0; draw < moves_when_stretched && !unmoved.empty(); ++draw) {
    const Moves moves(*longer, draw);
    note_flipped(shrunk_back(longer->call(moves.flipped(true), 1)));
    const Results moved = shrunk_back(longer->call(moves.scattered(small_move), 1));
    for_each_result(note, unmoved, moved, shrunk_back(longer->call(moves.scattered(tiny_move), 1)));
  }
}

void Prober::note_formula_errors(const Results& narrow, const Results& wide) {
  const auto note = [](Response& response, double, double a, double b) {
    raise_to(response.formula_error, gap(a, b));
  };
  for_each_result(note, narrow, wide);
  for (ErrorModel& model : models_) model.pool_formula_errors();
}

void Prober::try_float32(const Moves& moves) {
  // Float32 does not hold such inputs.
  if (formula_.is_float64) return;
  Results wide;
  for (const Formula::Output& output : formula_.outputs) wide.push_back(output.values);
  note_formula_errors(call(with_floats_as(DType::float32, moves.unchanged())), as_float64(wide));
}

// One run in float32 may round luckily, so the formula is tried on neighbouring inputs too.
void Prober::compare_precisions(const Formula::Tensors& moved) {
  const Formula::Tensors inputs = with_floats_as(DType::float32, moved);
  const Results narrow = call(inputs);
  if (!narrow.empty()) note_formula_errors(narrow, call(with_floats_as(DType::float64, inputs)));
}

void Prober::try_float32_scattered(const Moves& moves) {
  compare_precisions(moves.scattered(nearby_move));
}

// This keeps what makes a row hard, such as a mean that is far greater than its spread.
void Prober::try_float32_scaled(const Moves& moves) {
  compare_precisions(moves.scaled(nearby_move));
}

void Prober::note_flipped(const Results& flipped) {
  const auto note = [](Response& response, double, double value) {
    raise_to(response.flipped_size, gap(value, 0));
  };
  for_each_result(note, flipped);
}

void Prober::try_all_signs_flipped(const Moves& moves) { note_flipped(call(moves.flipped(false))); }

void Prober::try_random_signs(const Moves& moves) { note_flipped(call(moves.flipped(true))); }

void Prober::try_faded_inputs(const Moves& moves) {
  const auto note = [](Response& response, double, double value) {
    raise_to(response.faded_size, gap(value, 0));
  };
  for (std::size_t k = 0; k < formula_.inputs.size(); ++k) {
    if (formula_.inputs[k].values->dtype() == DType::float64)
      for_each_result(note, call(moves.faded(k)));
  }
}

// A long axis need not be summed over, and a result that is not should keep a tight bound.
void Prober::find_long_sums(const Moves& /*moves*/) {
  const auto is_short = [](const ErrorModel& model) { return model.longest_sum() <= short_sum; };
  if (std::all_of(models_.begin(), models_.end(), is_short)) return;
  for_each_result([](Response& response, double) { response.has_long_sum = true; });
  const auto note = [](Response& response, double centre, double value) {
    response.has_long_sum &= value != centre;
  };
  for (std::uint64_t draw = 0; draw < sparse_moves; ++draw) {
    for_each_result(note, call(Moves(formula_, draw).sparse(sparse_period)));
  }
}

// To a softmax, -inf is a mask: it changes results and leaves them finite, and no NaN may come of
// it. As a weight or a term of a sum it only makes results infinite, where another order of the
// steps gives inf - inf. An infinity that is merely carried from an input to the output must stay.
void Prober::find_infinite_terms(const Moves& moves) {
  std::vector<const Tensor*> masked;
  Results without;
  bool is_mask = false;
  for (std::size_t k = 0; k < formula_.inputs.size() && !formula_.is_elementwise; ++k) {
    const Tensor& input = *formula_.inputs[k].values;
    if (input.dtype() != DType::float64) continue;
    if (std::ranges::count(input.elements<double>(), masked_value) == 0) continue;
    masked.push_back(&input);
    if (masked.size() == 1) without = call(moves.remasked(std::nullopt));
    const auto note = [&](Response&, double, double a, double b) { is_mask |= gap(a, b) != 0; };
    for_each_result(note, without, call(moves.remasked(k)));
  }
  for (std::size_t k = 0; k < models_.size() && !masked.empty() && !is_mask; ++k) {
    const std::span<const double> centres = models_[k].centres();
    for (std::size_t i = 0; i < centres.size(); ++i) {
      const auto carries_it = [&](const Tensor* input) {
        return input->shape() == formula_.outputs[k].values->shape() &&
               input->element_count() == std::ssize(centres) &&
               input->elements<double>()[i] == centres[i];
      };
      models_[k].responses[i].may_be_nan =
          std::isinf(centres[i]) && std::ranges::none_of(masked, carries_it);
    }
  }
}

}  // namespace exactops::verify
