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
