// A kernel of an operator that exactops does not define, against a reference of our own.
#include <cmath>

#include <gtest/gtest.h>

#include <exactops/verify/reference.hpp>

namespace eo = exactops;

namespace {

// The reference calls this with double, and the kernel with float.
template <class T>
void silu_and_mul(const std::vector<eo::ConstView>& inputs, const eo::View& output) {
  const auto* gate = static_cast<const T*>(inputs[0].data());
  const auto* up = static_cast<const T*>(inputs[1].data());
  auto* out = static_cast<T*>(output.data());
  for (std::int64_t i = 0, n = output.element_count(); i < n; ++i) {
    out[i] = gate[i] / (1 + std::exp(-gate[i])) * up[i];
  }
}

TEST(SiluAndMul, Conforms) {
  const eo::verify::Reference reference(silu_and_mul<double>,
                                        {.name = "silu_and_mul", .inputs = {"gate", "up"}});
  const auto kernel = [](const eo::verify::SweepCase& c) {
    silu_and_mul<float>(c.inputs, c.output);
  };
  // Four float32 steps each round, and float32's exp overflows on hard data.
  const auto report = eo::verify::sweep(
      reference, kernel, {.dtypes = {eo::DType::float32}, .accept = "ulp:6", .data = "ordinary"});
  EXPECT_TRUE(report.passed) << report.text;
}

}  // namespace
