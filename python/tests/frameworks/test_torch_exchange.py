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


@pytest.fixture
def exported(monkeypatch):
    """The tensors that have been put in a capsule."""
    export = torch.utils.dlpack.to_dlpack
    tensors = []
    monkeypatch.setattr(torch.utils.dlpack, "to_dlpack", lambda x: tensors.append(x) or export(x))
    return tensors


@pytest.mark.skipif(not HAS_API, reason="this PyTorch lacks the API")
def test_only_a_subclass_needs_a_capsule(exported):
    x = torch.ones(2, dtype=torch.bool)
    eo.mul(x, torch.nn.Parameter(x, requires_grad=False), out=x)
    assert not exported
    eo.mul(x, x.as_subclass(Subclass))
    assert len(exported) == 1


def test_a_capsule_never_holds_bool(exported):
    # The DLPack of old versions has none.
    x = torch.tensor([True, False]).as_subclass(Subclass)
    out = torch.zeros(4, dtype=torch.bool).as_subclass(Subclass)
    eo.mul(x, x[0], out=out[::2])
    assert [each.dtype for each in exported] == [torch.uint8] * 3
    assert out.tolist() == [True, False, False, False]


@either_way
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 1, 3), (4096,), (4097,)])
def test_a_result_is_a_plain_tensor_whose_views_outlive_it(kind, shape):
    x = torch.full(shape, 3, dtype=torch.bfloat16).as_subclass(kind)
    result = eo.mul(x, x)
    assert type(result) is torch.Tensor
    assert (result.shape, result.dtype, result.device) == (x.shape, x.dtype, x.device)
    assert result.is_contiguous()
    bits = result.view(torch.int16)
    del result
    # This would take over the memory, had that been freed.
    eo.inv(x)
    assert bits.flatten().tolist() == [0x4110] * x.numel()


@pytest.mark.skipif(not HAS_API, reason="this PyTorch lacks the API")
def test_a_small_result_needs_no_array(monkeypatch):
    monkeypatch.setattr(torch, "from_numpy", None)
    assert eo.inv(torch.nn.Parameter(torch.tensor([4.0]))).tolist() == [0.25]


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
