// Writes the values that must be there into drawn inputs.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include <exactops/tensor.hpp>

#include "verify/faults/fault_model.hpp"
#include "verify/generate/values.hpp"

namespace exactops::verify {

// For an elementwise operator whose result is not empty. Nothing that it has written is
// overwritten, so the calls come in the order of their importance.
class Inserter {
 public:
  Inserter(std::vector<Tensor>& inputs, const Shape& result, const FaultModel& model,
           std::uint64_t seed);

  // Makes the ends of a broadcast input hard values. One that `shows_every_cause` takes a search.
  void set_factors(bool shows_every_cause);
  // Gives both ends of the output a normal result, which a zeroed output cannot hold by chance.
  void set_ends(Data data);
  // As many trigger inputs and edges as there is room for.
  void insert_hard_values();

 private:
  // An absent one may be anything.
  using Wanted = std::array<std::optional<Bits>, 2>;

  [[nodiscard]] std::int64_t source(std::size_t input, const Shape& index) const;
  [[nodiscard]] bool is_broadcast(std::size_t input) const;
  // The value at a position, if it must stay.
  [[nodiscard]] std::optional<Bits> pinned(std::size_t input, std::int64_t position) const;
  void pin(std::size_t input, std::int64_t position, Bits value);
  bool insert(const Wanted& wanted);
  Bits draw_factor(std::size_t input);
  void pin_versatile_factor(std::size_t input);

  std::vector<Tensor>& inputs_;
  Shape result_;
  std::int64_t elements_;
  const FaultModel& model_;
  Random random_;
  // For each input: whether the value at each position must stay, and how many need not.
  std::array<std::vector<bool>, 2> is_pinned_;
  std::array<std::int64_t, 2> unpinned_{};
  // For a broadcast input: a position of each value that must stay.
  std::array<std::unordered_map<Bits, std::int64_t>, 2> places_;
  std::vector<Pair> factor_triggers_;
  // A quarter of the output stays as it was drawn.
  std::int64_t room_;
};

}  // namespace exactops::verify
