#include "verify/signature/dimensions.hpp"

#include <algorithm>
#include <span>

#include "core/text.hpp"

namespace exactops::verify {
namespace {

// Finds sizes for which some axes have the lengths that were seen.
class BindingSolver {
 public:
  BindingSolver(const Signature& signature, std::span<const Shape> shapes)
      : dimensions_(signature.dimensions), binding_(dimensions_.size(), unknown) {
    for (std::size_t k = 0; k < shapes.size(); ++k) {
      const std::vector<AxisFormula>& axes = signature.tensor(k).axes;
      has_ranks_ &= axes.size() == shapes[k].size();
      for (std::size_t i = 0; has_ranks_ && i < axes.size(); ++i)
        equations_.push_back({&axes[i], shapes[k][i]});
    }
  }

  std::optional<Binding> solve() {
    if (!has_ranks_ || !bind_the_rest()) return std::nullopt;
    for (std::size_t k = 0; k < binding_.size(); ++k) {
      if (binding_[k] == unknown) binding_[k] = dimensions_[k].size_at(0);
    }
    return binding_;
  }

 private:
  static constexpr std::int64_t unknown = -1;

  struct Equation {
    const AxisFormula* axis;
    std::int64_t size;
  };

  bool try_size(std::size_t k, std::int64_t size) {
    binding_[k] = size;
    if (size >= 0 && bind_the_rest()) return true;
    binding_[k] = unknown;
    return false;
  }

  // The size of dimension k that solves the equation, if it is linear in that dimension.
  [[nodiscard]] std::optional<std::int64_t> solve_linear(const Equation& equation,
                                                         std::size_t k) const {
    const auto size_with = [&](std::int64_t size) {
      Binding trial = binding_;
      trial[k] = size;
      return equation.axis->size(trial);
    };
    const std::int64_t slope = size_with(1) - size_with(0);
    if (slope == 0 || size_with(2) - size_with(1) != slope) return std::nullopt;
    return (equation.size - size_with(0)) / slope;
  }

  bool bind_the_rest() {
    // Where no equation decides a dimension, the one with the fewest sizes is searched.
    std::optional<std::size_t> searched;
    for (const Equation& equation : equations_) {
      std::vector<std::size_t> open = equation.axis->dimensions();
      std::erase_if(open, [&](std::size_t k) { return binding_[k] != unknown; });
      if (open.empty() && equation.axis->size(binding_) != equation.size) return false;
      if (const auto size = open.size() == 1 ? solve_linear(equation, open[0]) : std::nullopt)
        return try_size(open[0], *size);
      for (const std::size_t k : open) {
        if (!searched || dimensions_[k].count() < dimensions_[*searched].count()) searched = k;
      }
    }
    if (!searched) return true;
    const NamedDimension& dimension = dimensions_[*searched];
    for (std::int64_t i = 0; i < dimension.count() && tries_left_-- > 0; ++i) {
      if (try_size(*searched, dimension.size_at(i))) return true;
    }
    return false;
  }

  const std::vector<NamedDimension>& dimensions_;
  std::vector<Equation> equations_;
  bool has_ranks_ = true;
  Binding binding_;
  // Enough to split an axis such as H*D, and few enough to refuse wrong shapes at once.
  std::int64_t tries_left_ = 1 << 14;
};

// The dtype that the tensors without a fixed one share.
DType shared_dtype(const Signature& signature, const std::vector<TensorType>& types) {
  std::optional<std::size_t> first;
  for (std::size_t k = 0; k < types.size(); ++k) {
    const Parameter& parameter = signature.tensor(k);
    if (!parameter.dtype && !first) first = k;
    const DType wanted = parameter.dtype ? *parameter.dtype : types[*first].dtype;
    if (signature.is_output(k) || types[k].dtype == wanted) continue;
    refuse(ErrorCode::dtype, "{}: {} is {}, and must be {}, {}", signature.name, parameter.name,
           name_of(types[k].dtype), name_of(wanted),
           parameter.dtype ? "as the signature says"
                           : "like " + signature.tensor(*first).name +
                                 ", unless the signature gives it a dtype");
  }
  return first ? types[*first].dtype : DType::float32;
}

}  // namespace

std::vector<TensorType> types_for(const std::vector<Parameter>& parameters, const Binding& binding,
                                  DType dtype) {
  std::vector<TensorType> types;
  for (const Parameter& parameter : parameters) {
    std::vector<std::int64_t> sizes;
    for (const AxisFormula& axis : parameter.axes) sizes.push_back(axis.size(binding));
    types.push_back({parameter.dtype.value_or(dtype), sizes});
  }
  return types;
}

std::vector<Scalar> with_passed_sizes(std::vector<Scalar> scalars, const Signature& signature,
                                      const Binding& binding) {
  scalars.resize(signature.scalars.size());
  for (std::size_t k = 0; k < scalars.size(); ++k) {
    if (const auto dimension = signature.scalars[k].dimension) scalars[k] = binding[*dimension];
  }
  return scalars;
}

std::string binding_text(const Signature& signature, const Binding& binding,
                         std::string_view separator) {
  std::vector<std::string> pieces;
  for (std::size_t k = 0; k < binding.size(); ++k)
    pieces.push_back(fmt::format("{}={}", signature.dimensions[k].name, binding[k]));
  return join(pieces, std::identity(), separator);
}

Shortfall shortfall_of(const Signature& signature, const Binding& binding) {
  Shortfall shortfall;
  const auto require = [&](double missing, const auto& reason) {
    if (missing > 0 && shortfall.amount == 0) shortfall.reason = reason();
    shortfall.amount += std::max(missing, 0.0);
  };
  for (std::size_t k = 0; k < signature.tensor_count(); ++k) {
    const Parameter& parameter = signature.tensor(k);
    double elements = 1;
    for (const AxisFormula& axis : parameter.axes) {
      const std::vector<std::size_t> used = axis.dimensions();
      const bool may_be_empty =
          std::any_of(used.begin(), used.end(), [&](std::size_t i) { return binding[i] == 0; });
      const auto size = static_cast<double>(axis.size(binding));
      require((may_be_empty ? 0 : 1) - size, [&] {
        return fmt::format("the axis {} of {} is {}", axis.text, parameter.name, size);
      });
      elements *= std::max(size, 0.0);
    }
    if (!parameter.index || elements == 0) continue;
    const auto below = static_cast<double>(parameter.index->below.size(binding));
    require((parameter.index->is_unique ? elements : 1) - below, [&] {
      return fmt::format("{} has too few indices to choose from, since {} is {}", parameter.name,
                         parameter.index->below.text, below);
    });
    const DType dtype = parameter.dtype.value_or(DType::int64);
    require(below - 1 - static_cast<double>(integer_limits(dtype).second), [&] {
      return fmt::format("the indices of {} reach {}, which {} cannot hold", parameter.name,
                         below - 1, name_of(dtype));
    });
  }
  return shortfall;
}

Binding binding_of_shapes(const Signature& signature, const std::vector<Shape>& shapes) {
  const auto of_inputs = std::span(shapes).first(signature.inputs.size());
  if (const auto binding = BindingSolver(signature, shapes).solve()) return *binding;
  if (const auto binding = BindingSolver(signature, of_inputs).solve()) return *binding;
  std::vector<std::string> pieces;
  for (std::size_t k = 0; k < of_inputs.size(); ++k) {
    const Parameter& input = signature.inputs[k];
    pieces.push_back(
        fmt::format("{} is {} for \"{}\"", input.name, bracketed(shapes[k]), input.shape_text()));
  }
  refuse(ErrorCode::shape, "{}: no sizes of the dimensions give these shapes: {}", signature.name,
         join(pieces, std::identity(), "; "));
}

std::vector<TensorType> output_types_for(const Signature& signature,
                                         const std::vector<TensorType>& inputs,
                                         const std::vector<TensorType>& outputs) {
  signature.require_input_count(inputs.size());
  std::vector<TensorType> all = inputs;
  all.insert(all.end(), outputs.begin(), outputs.end());
  std::vector<Shape> shapes;
  for (const TensorType& type : all) shapes.push_back(type.shape);
  return types_for(signature.outputs, binding_of_shapes(signature, shapes),
                   shared_dtype(signature, all));
}

}  // namespace exactops::verify
