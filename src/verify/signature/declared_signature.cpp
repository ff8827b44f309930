#include "verify/signature/declared_signature.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/text.hpp"

namespace exactops::verify {
namespace {

// Names and values go into a case's id, which becomes the name of a directory.
constexpr std::size_t longest_word = 48;
constexpr std::size_t most_dimensions = 16;
constexpr std::size_t most_scalars = 16;
constexpr std::size_t most_scalar_values = 64;

class Declaration {
 public:
  Declaration(Signature& signature, const ReferenceOptions& options)
      : signature_(signature), options_(options) {}

  void read() {
    if (options_.outputs.empty() || options_.outputs.size() > most_arguments) {
      signature_.blame(fmt::format("has {} outputs; accepted are 1 to {}", options_.outputs.size(),
                                   most_arguments));
    }
    for (const Arg& input : options_.inputs) signature_.inputs.push_back(read_tensor(input));
    for (const auto& [name, sizes] : options_.dims) read_sizes(name, sizes);
    for (const std::string& name : options_.pass_dims) dimension_named(name);
    fixed_ = names_.size();
    for (std::size_t k = 0; k < options_.inputs.size(); ++k)
      read_values(options_.inputs[k], signature_.inputs[k]);
    signature_.outputs.clear();
    for (const Arg& output : options_.outputs) {
      read_output(output);
      if (output.ties_in) read_ties(*output.ties_in, signature_.outputs.back());
    }
    read_scalars();
    read_passed_dimensions();
    require_used_dimensions();
  }

 private:
  void take_name(const std::string& name) {
    if (!is_identifier(name) || name.size() > longest_word) {
      signature_.blame(fmt::format(
          "has the name '{}'; a name is up to {} ASCII letters, digits and underscores, and does "
          "not start with a digit",
          name, longest_word));
    }
    if (!taken_.insert(name).second) signature_.blame(fmt::format("has the name {} twice", name));
  }

  // `what` is the start of a message that quotes the text.
  std::vector<AxisFormula> read_axes(const std::string& text, const std::string& what) {
    std::vector<AxisFormula> axes;
    try {
      axes = parse_axes(text, names_);
    } catch (const Error& error) {
      signature_.blame(fmt::format("{}: {}", what, error.what()));
    }
    if (names_.size() > fixed_) {
      signature_.blame(fmt::format("{}, but no input's shape has {}, and dims does not give it",
                                   what, names_[fixed_]));
    }
    for (const AxisFormula& axis : axes) {
      for (const std::size_t k : axis.dimensions()) used_.insert(k);
    }
    while (signature_.dimensions.size() < names_.size())
      signature_.dimensions.push_back({names_[signature_.dimensions.size()]});
    return axes;
  }

  Parameter read_shape(const Arg& arg) {
    if (!arg.shape) signature_.blame(fmt::format("gives {} no shape", arg.name));
    const std::string what = fmt::format("gives {} the shape \"{}\"", arg.name, *arg.shape);
    return {.name = arg.name, .axes = read_axes(*arg.shape, what), .dtype = arg.dtype};
  }

  Parameter read_tensor(const Arg& arg) {
    take_name(arg.name);
    return read_shape(arg);
  }

  std::size_t dimension_named(const std::string& name) {
    const auto k = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    if (k == names_.size()) signature_.dimensions.push_back({names_.emplace_back(name)});
    return k;
  }

  void read_sizes(const std::string& name, Sizes sizes) {
    std::sort(sizes.listed.begin(), sizes.listed.end());
    sizes.listed.erase(std::unique(sizes.listed.begin(), sizes.listed.end()), sizes.listed.end());
    const std::int64_t least = sizes.listed.empty() ? sizes.first : sizes.listed[0];
    if (least < 0 || sizes.step < 1 || sizes.last < sizes.first) {
      signature_.blame(fmt::format(
          "gives {} no size in dims, or a negative one; it needs sizes from 0 up", name));
    }
    const std::int64_t limit = Sizes().last;
    if (const std::int64_t needed = sizes.listed.empty() ? least : sizes.listed.back();
        needed > limit)
      signature_.blame(
          fmt::format("gives {} the size {}; accepted are up to {}", name, needed, limit));
    sizes.last = std::min(sizes.last, limit);
    const std::size_t k = dimension_named(name);
    signature_.dimensions[k].sizes = std::move(sizes);
  }

  void read_values(const Arg& arg, Parameter& input) {
    if (arg.ties_in)
      signature_.blame("gives the input " + arg.name + " ties_in, which is for outputs");
    if (arg.range) {
      const auto [low, high] = *arg.range;
      if (!(low <= high) || (low == high && std::isinf(low))) {
        signature_.blame(
            fmt::format("gives {} the range ({}, {}), which holds no number", arg.name, low, high));
      }
      input.range = arg.range;
    }
    if (!arg.below) return;
    const std::string what = fmt::format("gives {} indices below \"{}\"", arg.name, *arg.below);
    const std::vector<AxisFormula> below = read_axes(*arg.below, what);
    if (below.size() != 1) signature_.blame(what + ", which must be written like one axis");
    const DType dtype = arg.dtype.value_or(DType::int64);
    if (ElementType(dtype).is_float() || dtype == DType::boolean) {
      signature_.blame(fmt::format("gives the indices {} the dtype {}; they need an integer dtype",
                                   arg.name, name_of(dtype)));
    }
    const auto [lowest, highest] = integer_limits(dtype);
    for (const std::int64_t sentinel : arg.also) {
      if (sentinel >= lowest && sentinel <= highest) continue;
      signature_.blame(fmt::format("gives {} the sentinel {}, which {} cannot hold", arg.name,
                                   sentinel, name_of(dtype)));
    }
    input.dtype = dtype;
    input.index = IndexValues{below[0], arg.also, arg.unique};
  }

  void read_output(const Arg& arg) {
    if (arg.below) {
      // An output of indices differs from another only in its dtype.
      read_axes(*arg.below, fmt::format("gives {} indices below \"{}\"", arg.name, *arg.below));
    }
    const std::vector<Parameter>& inputs = signature_.inputs;
    const auto is_named = [&](const Parameter& each) { return each.name == arg.name; };
    const auto input = std::find_if(inputs.begin(), inputs.end(), is_named);
    std::vector<Parameter>& outputs = signature_.outputs;
    if (input == inputs.end() || std::any_of(outputs.begin(), outputs.end(), is_named))
      return outputs.push_back(read_tensor(arg));
    Parameter output = read_shape(arg);
    if (output.axes != input->axes || (output.dtype && output.dtype != input->dtype)) {
      signature_.blame(fmt::format(
          "writes {} in place, so the output \"{}\" needs the dtype and the shape of the input "
          "\"{}\"",
          arg.name, output.shape_text(), input->shape_text()));
    }
    output.dtype = input->dtype;
    output.overwrites = static_cast<std::size_t>(input - inputs.begin());
    outputs.push_back(std::move(output));
  }

  void read_scalars() {
    if (options_.scalars.size() > most_scalars) {
      signature_.blame(fmt::format("has {} scalars; accepted are up to {}", options_.scalars.size(),
                                   most_scalars));
    }
    for (const auto& [name, values] : options_.scalars) {
      take_name(name);
      if (values.empty() || values.size() > most_scalar_values) {
        signature_.blame(fmt::format("gives the scalar {} {} values; accepted are 1 to {}", name,
                                     values.size(), most_scalar_values));
      }
      std::set<std::string> ids;
      for (const Scalar& value : values) {
        const std::string id = scalar_id(value);
        if (id.size() <= longest_word && ids.insert(id).second) continue;
        signature_.blame(fmt::format(
            "gives the scalar {} the value '{}', which repeats another or has over {} characters",
            name, scalar_text(value), longest_word));
      }
      signature_.scalars.push_back({name, values});
    }
  }

  void read_passed_dimensions() {
    for (const std::string& name : options_.pass_dims) {
      take_name(name);
      if (!used_.contains(dimension_named(name)))
        signature_.blame(fmt::format("has '{}' in pass_dims, which is in no shape", name));
      signature_.scalars.push_back({name, {}, dimension_named(name)});
    }
  }

  // The indices have a row, or one element, for each row of the input.
  void read_ties(const std::string& name, Parameter& output) const {
    const auto input = std::ranges::find(signature_.inputs, name, &Parameter::name);
    const std::string what = fmt::format("gives {} ties in '{}'", output.name, name);
    if (input == signature_.inputs.end()) signature_.blame(what + ", which is no input");
    const std::vector<AxisFormula>& axes = input->axes;
    const bool fits = !axes.empty() && output.axes.size() <= axes.size() &&
                      output.axes.size() + 1 >= axes.size() &&
                      std::equal(axes.begin(), axes.end() - 1, output.axes.begin());
    if (!fits || !output.dtype || ElementType(*output.dtype).is_float()) {
      signature_.blame(fmt::format(
          R"({}, so it must hold indices into the last axis of "{}", and its shape "{}" must )"
          "start with the other axes",
          what, input->shape_text(), output.shape_text()));
    }
    output.ties_in = static_cast<std::size_t>(input - signature_.inputs.begin());
  }

  void require_used_dimensions() const {
    for (std::size_t k = 0; k < names_.size(); ++k) {
      if (!used_.contains(k))
        signature_.blame(fmt::format("has '{}' in dims, which is in no shape", names_[k]));
    }
    if (names_.size() > most_dimensions) {
      signature_.blame(
          fmt::format("has {} dimensions; accepted are up to {}", names_.size(), most_dimensions));
    }
  }

  Signature& signature_;
  const ReferenceOptions& options_;
  // Of the dimensions. Once the inputs and dims have been read, the first `fixed_` are theirs.
  std::vector<std::string> names_;
  std::size_t fixed_ = std::numeric_limits<std::size_t>::max();
  std::set<std::size_t> used_;
  // The names of the tensors and scalars.
  std::set<std::string> taken_;
};

}  // namespace

void declare_parameters(Signature& signature, const ReferenceOptions& options) {
  Declaration(signature, options).read();
}

}  // namespace exactops::verify
