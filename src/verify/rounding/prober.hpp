// Calls a reference on changed inputs, one probe at a time, to bound the errors of its outputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "verify/rounding/error_model.hpp"
#include "verify/rounding/formula.hpp"
#include "verify/rounding/moves.hpp"

namespace exactops::verify {

class Prober {
 public:
  // Makes the probes that every verdict needs, which take one or two calls.
  Prober(Formula formula, Steps steps);

  // Makes the next probe. False if all have been made.
  bool probe_further();
  [[nodiscard]] std::size_t probes_made() const { return probes_made_; }
  [[nodiscard]] const ErrorModel& model(std::size_t output) const { return models_[output]; }

 private:
  // Each output's parts as float64. It is empty if the reference could not take the inputs.
  using Results = Formula::Tensors;

  void find_copies();
  void try_tiny_move(const Moves& moves);
  void try_move_and_its_opposite(const Moves& moves);
  void try_moves_that_keep_ties(const Moves& moves);
  void try_move_of_a_long_sum(const Moves& moves);
  void try_moved_scalars(const Moves& moves);
  void try_moved_integers(const Moves& moves);
  void try_stretched_case(const Moves& moves);
  void try_float32(const Moves& moves);
  void try_float32_scattered(const Moves& moves);
  void try_float32_scaled(const Moves& moves);
  void try_all_signs_flipped(const Moves& moves);
  void try_random_signs(const Moves& moves);
  void try_faded_inputs(const Moves& moves);
  void find_long_sums(const Moves& moves);
  void find_infinite_terms(const Moves& moves);

  [[nodiscard]] Results call(const Formula::Tensors& inputs, double scalar_factor = 1) const;
  void find_ties(const Moves& moves, const Results& forth, const Results& back);
  void compare_precisions(const Formula::Tensors& moved);
  void note_parameter_slopes(const Results& moved, const Results& nudged);
  void note_formula_errors(const Results& narrow, const Results& wide);
  void note_flipped(const Results& flipped);
  // Calls visit(response, centre, one value from each of the results), if none of them is empty.
  template <class Visit, class... Each>
  void for_each_result(Visit visit, const Each&... results);

  Formula formula_;
  Precision precision_;
  // The relative size of a move that is as large as a kernel's errors.
  double move_size_;
  std::vector<ErrorModel> models_;
  std::size_t probes_made_ = 0;
  bool knows_ties_ = false;
  bool has_ties_ = false;
};

}  // namespace exactops::verify
