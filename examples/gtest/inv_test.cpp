#include <gtest/gtest.h>

#include <exactops/verify/sweep.hpp>

namespace eo = exactops;

TEST(Inv, Conforms) {
  const auto kernel = [](const eo::verify::SweepCase& c) {
    const auto* x = static_cast<const float*>(c.inputs[0].data());
    auto* out = static_cast<float*>(c.output.data());
    for (std::int64_t i = 0, n = c.output.element_count(); i < n; ++i) out[i] = 1 / x[i];
  };
  const auto report =
      eo::verify::sweep({eo::verify::Operator::inv}, kernel, {.dtypes = {eo::DType::float32}});
  EXPECT_TRUE(report.passed) << report.text;
}
