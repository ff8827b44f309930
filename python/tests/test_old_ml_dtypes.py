"""ml_dtypes has complex32 from version 0.6, which cannot be installed beside NumPy 1."""

import pytest
from support import DTYPES, WITHOUT_COMPLEX32, output_of


@pytest.mark.parametrize(
    "call",
    [
        "eo.eye((2, 2), 'complex32')",
        "eo.generate('mul', 'complex32', (2,))",
        "eo.sweep('mul', np.multiply, dtypes=['int8', 'complex32'])",
        "eo.cases('mul', ids='mul.complex32.1.contiguous.hard0')",
    ],
)
def test_complex32_is_refused_with_what_to_upgrade(call):
    source = f"""
        {WITHOUT_COMPLEX32}
        import numpy as np, exactops as eo
        try:
            {call}
        except eo.Error as error:
            print(error)
    """
    assert "upgrade to ml_dtypes 0.6" in output_of(source)


def test_a_sweep_of_all_dtypes_has_the_others():
    source = f"""
        {WITHOUT_COMPLEX32}
        import exactops as eo
        seen = set()
        def kernel(out):
            seen.add(out.dtype.name)
            return eo.eye(out.shape, out.dtype)
        assert eo.sweep("eye", kernel, shapes=[(2, 3)])
        print(*seen)
    """
    assert set(output_of(source).split()) == set(DTYPES) - {"complex32"}
