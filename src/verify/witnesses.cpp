#include "verify/witnesses.hpp"

#include <algorithm>
#include <set>

#include "core/sizes.hpp"
#include "io/chunks.hpp"
#include "verify/causes.hpp"
#include "verify/values.hpp"

namespace exactops::verify {
namespace {

class WitnessPlanter {
 public:
  WitnessPlanter(std::vector<Tensor>& inputs, const io::TensorType& result, const Model& model,
                 std::uint64_t seed)
      : inputs_(inputs), result_(result), model_(model), random_(~seed, 0) {}

  void plant(const Cause& cause) {
    // bfloat16's reciprocal-multiply is the rarest, at about one draw in 50,000.
    constexpr int draws_per_cause = 1 << 20;
    const std::vector<Faults> forms = combine_forms({&cause});
    for (const Faults& faults : forms) {
      const int budget = forms.size() == 1 ? draws_per_cause : 1 << 12;
      plant(faults, budget);
    }
  }

 private:
  // The element of an input that one output position reads.
  [[nodiscard]] std::int64_t source(std::size_t input, std::int64_t position) const {
    const ConstView view = inputs_[input];
    Shape single = result_.shape;
    std::fill(single.begin(), single.end(), 1);
    const ConstView element =
        io::slice(view, {position, 1, io::unravel(position, result_.shape), single});
    return (static_cast<const std::byte*>(element.data()) -
            static_cast<const std::byte*>(view.data())) /
           size_of(view.dtype());
  }

  void plant(const Faults& faults, int budget) {
    const std::array types{ElementType(inputs_.front().dtype()),
                           ElementType(inputs_.back().dtype())};
    const ElementType result(result_.dtype);
    // A broadcast element may be part of an earlier witness. Then only its partner is searched for.
    constexpr int places = 16;
    for (int place = 0; place < places; ++place) {
      const auto position =
          static_cast<std::int64_t>(random_.next() % magnitude(count_of(result_)));
      std::array<std::int64_t, 2> at{};
      std::vector<std::size_t> free;
      Item item;
      for (std::size_t k = 0; k < inputs_.size(); ++k) {
        at[k] = source(k, position);
        item.inputs[k] = types[k].load(inputs_[k].data(), at[k]);
        if (!planted_[k].contains(at[k])) free.push_back(k);
      }
      for (int draw = 0; draw < budget / places && !free.empty(); ++draw) {
        const std::array<Bits, 2> pair = draw_pair(types[0], types[1], Data::hard, random_);
        for (const std::size_t k : free) item.inputs[k] = pair[k];
        if (result.same_value(model_(item, faults), model_(item, {}))) continue;
        for (const std::size_t k : free) {
          types[k].store(inputs_[k].data(), at[k], item.inputs[k]);
          planted_[k].insert(at[k]);
        }
        return;
      }
    }
  }

  std::vector<Tensor>& inputs_;
  const io::TensorType& result_;
  const Model& model_;
  Random random_;
  std::array<std::set<std::int64_t>, 2> planted_;
};

}  // namespace

void plant_witnesses(std::vector<Tensor>& inputs, const io::TensorType& result, const Model& model,
                     std::uint64_t seed) {
  WitnessPlanter planter(inputs, result, model, seed);
  for (const Cause& cause : all_causes()) {
    if (cause.applies(model)) planter.plant(cause);
  }
}

}  // namespace exactops::verify
