#include <exactops/io/files.hpp>
#include <exactops/verify/check.hpp>
#include <exactops/verify/generate.hpp>

namespace eo = exactops;

int main() {
  const eo::verify::Operation operation{eo::verify::Operator::atan_grad};
  const eo::verify::Case made = eo::verify::generate(operation, {eo::DType::float16}, {{64, 64}});
  eo::io::save("golden.npy", made.golden);
  const eo::Tensor golden = eo::io::load("golden.npy");
  const eo::verify::Report swapped =
      eo::verify::check(operation, {made.inputs[1], made.inputs[0]}, golden);
  const bool explained = swapped.causes == std::vector<std::string>{"swapped-operands"};
  return explained && eo::verify::compare(made.golden, golden).passed ? 0 : 1;
}
