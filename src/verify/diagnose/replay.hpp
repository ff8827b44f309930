// Predicts the output of a kernel whose arithmetic is right, but which takes its data from the
// wrong addresses or stores it there. All causes of position are fitted with this.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "verify/diagnose/walked_tensor.hpp"
#include "verify/diagnose/wrong_output.hpp"

namespace exactops::verify {

// One tensor is addressed this many elements further on than its walk says.
struct Shift {
  // An index into Replay::tensors.
  std::size_t tensor = 0;
  std::int64_t distance = 0;

  friend bool operator==(const Shift&, const Shift&) = default;
};

class Replay {
 public:
  // A prediction is unknown if it needs memory that may not be read.
  enum class Match : std::uint8_t { agrees, differs, unknown };

  struct Probe {
    std::int64_t position;
    Shift shift{};
  };

  // Every tensor starts with its right walk.
  Replay(const WrongOutput& of, const Unexplained& remaining);

  // Compares the kernel's value at each position with the prediction. The probes come together
  // because a user's reference is slow to call for one element at a time.
  [[nodiscard]] std::vector<Match> test(const std::vector<Probe>& probes) const;

  // The first position from `begin` on that differs from the prediction, or else the output's end.
  [[nodiscard]] std::int64_t first_difference(std::int64_t begin, const Shift& shift) const;

  // The evidence that the tensors' present walks give the whole output, less the `cost` in bits of
  // choosing them. Returns nothing if they do not give it.
  [[nodiscard]] std::optional<Significance> weigh_walks(double cost);

  // Tries `misread` on each tensor that it changes and on their combinations, and keeps the walks
  // of the first that gives the output.
  std::optional<Significance> try_on_each(const std::function<Walk(const WalkedTensor&)>& misread);

  void reset_walks();

  // A sentence for each tensor whose walk is not the right one. `how` completes "x was read ".
  [[nodiscard]] std::string describe_misread(
      const std::function<std::string(const WalkedTensor&)>& how) const;
  // The evidence of the present walks.
  [[nodiscard]] Evidence evidence_for(const Cause& cause, const Significance& significance,
                                      std::string detail) const;

  // The tensors that a Shift may name: the inputs, if a result comes from one element of each, and
  // then the results.
  [[nodiscard]] std::vector<std::size_t> sources() const;
  [[nodiscard]] std::size_t results() const { return tensors.size() - 2; }
  [[nodiscard]] std::size_t output() const { return tensors.size() - 1; }

  // The inputs; the right results, as a dense tensor; and the kernel's output.
  std::vector<WalkedTensor> tensors;

 private:
  [[nodiscard]] std::vector<std::optional<Bits>> predict(const std::vector<Probe>& probes) const;
  [[nodiscard]] std::vector<std::optional<Bits>> compute(const std::vector<Probe>& probes) const;
  [[nodiscard]] std::int64_t offset(std::size_t tensor, std::int64_t position,
                                    const Shift& shift) const;
  [[nodiscard]] bool explains_by_calling_reference() const;

  const WrongOutput& wrong_;
  const Unexplained& unexplained_;
  const Comparison& comparison_;
  // Whether each result comes from one known element of each input.
  bool follows_inputs_;
};

// False if the unexplained elements are no more than rounding errors, or mostly hold one of their
// own inputs, as when a kernel skips its arithmetic. A match with other data would then be chance.
bool may_be_from_elsewhere(const WrongOutput& output, const Unexplained& unexplained);

}  // namespace exactops::verify
