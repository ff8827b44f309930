"""mypy checks this against the installed package. Under --strict, a needless `ignore` fails."""

import numpy as np

import exactops as eo

x = np.ones(3, np.float32)
causes: list[str] = eo.check("inv", [x], eo.inv(x), accept="ulp:1").causes
first: str = eo.sweep("mul", np.multiply, dtypes=["float16"]).failures[0].id
eo.cases("inv")[0].assert_conforms(np.reciprocal)

eo.mul(x, x, float64="fast")  # type: ignore[arg-type]
eo.assert_matches("inv", [x], x, acept="ulp:1")  # type: ignore[call-arg]
eo.assert_conforms("mul", np.multiply, framework="jax")  # type: ignore[arg-type]
