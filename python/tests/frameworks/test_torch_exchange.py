"""PyTorch's tensors through DLPack's C API, and the slower way that older versions take."""

import pytest
import torch
from support import DTYPES

import exactops as eo

pytestmark = pytest.mark.filterwarnings("ignore:ComplexHalf")

HAS_API = hasattr(torch.Tensor, "__dlpack_c_exchange_api__")


class Subclass(torch.Tensor):
    """Takes the slower way on any version."""


either_way = pytest.mark.parametrize("kind", [torch.Tensor, Subclass])


@either_way
@pytest.mark.parametrize("name", DTYPES)
def test_dtypes_strides_and_offsets(kind, name):
    dtype = getattr(torch, name)
    x = torch.tensor([[9, 9], [0, 1], [3, 1]]).to(dtype).as_subclass(kind)[1:].T
    one = torch.ones(1).to(dtype).as_subclass(kind).expand(2, 2)
    whole = torch.zeros(2, 4).to(dtype).as_subclass(kind)
    eo.mul(x, one, out=whole[:, 1::2])
    expected = torch.tensor([[0, 0, 0, 3], [0, 1, 0, 1]]).to(dtype)
    assert whole.view(torch.uint8).tolist() == expected.view(torch.uint8).tolist()
    assert eo.mul(x, one).dtype == dtype


@pytest.mark.skipif(not HAS_API, reason="this PyTorch lacks the API")
def test_only_a_subclass_needs_a_capsule(monkeypatch):
    export = torch.utils.dlpack.to_dlpack
    exported = []
    monkeypatch.setattr(torch.utils.dlpack, "to_dlpack", lambda x: exported.append(x) or export(x))
    x = torch.ones(2, dtype=torch.bool)
    eo.mul(x, torch.nn.Parameter(x, requires_grad=False), out=x)
    assert not exported
    eo.mul(x, x.as_subclass(Subclass))
    # The DLPack of old versions has no bool.
    assert [each.dtype for each in exported] == [torch.uint8]


@either_way
def test_out_gets_a_new_version_unless_the_call_is_refused(kind):
    out = torch.ones(2).as_subclass(kind)
    before = out._version
    with pytest.raises(eo.Error, match="out has shape"):
        eo.inv(torch.ones(3), out=out)
    assert out._version == before
    assert eo.inv(torch.ones(2), out=out) is out
    assert out._version == before + 1


def test_a_lazy_negation_as_out():
    z = torch.zeros(1, dtype=torch.complex64)
    eo.inv(torch.tensor([4.0]), out=z.conj().imag)
    assert z.tolist() == [-0.25j]


def test_a_tensor_without_memory_is_refused():
    x = torch.ones(4)
    x.untyped_storage().resize_(0)
    with pytest.raises(eo.Error, match="x has a shape, but no memory"):
        eo.inv(x)


@either_way
def test_the_elements_outlive_a_tensor_that_is_given_others(kind):
    # So large that freeing it unmaps it.
    x = torch.full((1 << 24,), 3, dtype=torch.int32).as_subclass(kind).detach()

    class Two:
        def __dlpack_device__(self):
            x.set_(torch.zeros(1, dtype=torch.int32))
            return (1, 0)

        def __dlpack__(self, **request):
            return torch.tensor(2, dtype=torch.int32).__dlpack__(**request)

    assert (eo.mul(x, Two()) == 6).sum() == 1 << 24
