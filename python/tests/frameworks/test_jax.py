import jax
import numpy as np
import pytest
from support import bits

import exactops as eo


def test_an_array_goes_in_and_comes_back_but_is_no_out():
    x = jax.numpy.array([2, 4], "bfloat16")
    result = eo.inv(x)
    assert isinstance(result, jax.Array)
    assert bits(np.asarray(result)) == [0x3F00, 0x3E80]
    with pytest.raises(eo.Error, match="out is read-only"):
        eo.inv(x, out=x)
    assert x.tolist() == [2, 4]


def test_a_sweep_takes_the_returned_array():
    multiply = jax.jit(jax.numpy.multiply)
    options = {"dtypes": ["int16"], "shapes": [(3, 40)]}
    assert eo.sweep("mul", lambda a, b, out: multiply(a, b), **options)
    assert not eo.sweep("mul", lambda a, b, out: multiply(a, a), **options)
