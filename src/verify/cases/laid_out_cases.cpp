#include "verify/cases/laid_out_cases.hpp"

#include <algorithm>

namespace exactops::verify {
namespace {

// One tensor, or else all of them.
using Target = std::optional<std::size_t>;

// The usual choices repeat with this period, in every layout but `offset`.
constexpr std::uint32_t usual_choices = 6;
// The order [0, 2, 3, 1] of four axes.
constexpr std::uint32_t channels_last_choice = first_unusual_choice + 2;

std::vector<Target> targets_of(const Signature& signature, Layout layout) {
  std::vector<Target> targets;
  if (layout == Layout::aliased) return {std::nullopt};
  for (std::size_t k = 0; k < signature.kernel_inputs; ++k) targets.emplace_back(k);
  if (layout == Layout::in_place) return targets;
  if (layout != Layout::expanded && layout != Layout::fenced) {
    for (std::size_t k = signature.first_output(); k < signature.tensor_count(); ++k) {
      if (!signature.tensor(k).overwrites) targets.emplace_back(k);
    }
  }
  // With one tensor to lay out, that one and all are the same.
  if (targets.size() == 1) targets.clear();
  targets.insert(targets.begin(), std::nullopt);
  return targets;
}

// Appends the case if its tensors can have the layout. With `differs`, each has its own choice.
bool add_with_choice(CaseSpec spec, Layout layout, Target target, std::uint32_t choice,
                     bool differs, CaseSpecs& cases) {
  spec.layout = layout;
  spec.target = target;
  spec.variant = 2 * choice + (differs && !target ? 1 : 0);
  if (!spec.has_its_layout()) return false;
  cases.push_back(std::move(spec));
  return true;
}

// Successive turns go through the layout's choices, and alternate between usual and unusual ones.
bool add_in_turn(const CaseSpec& spec, Layout layout, Target target, std::uint32_t turn,
                 CaseSpecs& cases) {
  const std::uint64_t salt = target.value_or(0xFF);
  Random random = random_for(spec.shapes, static_cast<std::uint64_t>(layout) << 8 | salt);
  const auto start = static_cast<std::uint32_t>(random.below(2 * usual_choices));
  const std::uint32_t usual = (start + turn) % usual_choices;
  const auto unusual = static_cast<std::uint32_t>(usual + usual_choices * (2 + random.below(4)));
  const bool is_usual = (start / usual_choices + turn) % 2 == 0;
  const bool differs = (random.below(4) + turn) % 4 < 2;
  // A tensor whose only long axis is its last has a padded or a transposed layout only if unusual.
  return (is_usual && add_with_choice(spec, layout, target, usual, differs, cases)) ||
         add_with_choice(spec, layout, target, unusual, differs, cases);
}

}  // namespace

void lay_out_every_tensor(const CaseSpecs& originals, Layout layout, std::size_t choices,
                          CaseSpecs& cases) {
  for (const Target& target : targets_of(*originals[0].signature, layout)) {
    for (std::uint32_t turn = 0; turn < choices; ++turn) {
      add_in_turn(originals[turn % originals.size()], layout, target, turn, cases);
    }
  }
}

void lay_out_once(const CaseSpec& original, Layout layout, CaseSpecs& cases) {
  const std::vector<Target> targets = targets_of(*original.signature, layout);
  const auto turn = static_cast<std::uint32_t>(original.data);
  const std::uint64_t start =
      random_for(original.shapes, static_cast<std::uint64_t>(layout)).next() / 2 + turn;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Target& target = targets[static_cast<std::size_t>((start + i) % targets.size())];
    if (add_in_turn(original, layout, target, turn, cases)) return;
  }
}

void lay_out_for_smoke(const CaseSpec& original, Layout layout, CaseSpecs& cases) {
  const std::vector<Target> targets = targets_of(*original.signature, layout);
  if (targets.empty()) return;
  add_with_choice(original, layout, targets.front(), 0, true, cases);
  const std::size_t inputs = std::min(original.signature->kernel_inputs, targets.size() - 1);
  const Target input = targets[inputs == 0 ? 0 : 1 + random_for(original.shapes, 0).below(inputs)];
  add_with_choice(original, layout, input, channels_last_choice, false, cases);
  add_in_turn(original, layout, targets.back(), 0, cases);
}

void lay_out_unit_axes(const CaseSpec& original, Layout layout, CaseSpecs& cases) {
  if (layout != Layout::padded && layout != Layout::strided) return;
  for (const Target& target : targets_of(*original.signature, layout)) {
    add_with_choice(original, layout, target, first_dense_choice, false, cases);
  }
}

void lay_out_in_every_order(const CaseSpec& original, CaseSpecs& cases) {
  const std::vector<TensorType> inputs = original.input_types();
  const Shape output = original.result_type().shape;
  const bool is_cheap = original.most_elements() <= cheap_case_elements;
  for (const Target& target : targets_of(*original.signature, Layout::transposed)) {
    // Where cases are costly, the tensors go through their orders all at once.
    if (target && !is_cheap) continue;
    const Shape& shape = target && *target < inputs.size() ? inputs[*target].shape : output;
    const auto is_long = [](std::int64_t size) { return size != 1; };
    if (std::count_if(shape.begin(), shape.end(), is_long) >= std::ptrdiff_t{most_permuted_axes})
      continue;
    for (std::uint32_t order = 0; order < count_axis_orders(shape); ++order) {
      add_with_choice(original, Layout::transposed, target, first_unusual_choice + order, false,
                      cases);
    }
  }
}

}  // namespace exactops::verify
