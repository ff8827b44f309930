import contextlib
import inspect
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from support import DTYPES, FP8, WITHOUT_COMPLEX32, bits, output_of

import exactops as eo
from exactops import _placement

pytestmark = pytest.mark.filterwarnings("ignore:ComplexHalf")


@pytest.mark.parametrize("name", DTYPES)
def test_torch_dtypes(name):
    dtype = getattr(torch, name)
    x = torch.tensor([[0, 1], [3, 1]]).to(dtype).T
    result = eo.mul(x, eo.eye((1, 1), dtype))
    assert isinstance(result, torch.Tensor)
    assert (result.dtype, result.tolist()) == (dtype, x.tolist())


@pytest.mark.parametrize("name", FP8)
def test_fp8(name):
    dtype = getattr(torch, name)
    largest = torch.finfo(dtype).max

    def quantise(x, out):
        out.copy_(x.float().clamp(-largest, largest).to(dtype))

    x = torch.arange(256, dtype=torch.uint8).view(dtype).reshape(16, 16).T
    assert eo.check(eo.Reference(lambda x: x, result_dtype="float32"), [x], x.float())
    cast = eo.Reference(lambda x: x, result_dtype=dtype)
    options = {"dtypes": [torch.bfloat16, dtype], "layouts": "all", "effort": "smoke"}
    eo.assert_conforms(cast, quantise, framework="torch", **options)
    assert not eo.sweep(
        cast, lambda x, out: (x.float() / 2).to(dtype), framework="torch", **options
    )


def test_complex32_needs_no_dtype_of_numpy():
    source = f"""
        {WITHOUT_COMPLEX32}
        import torch, exactops as eo
        a, b = torch.tensor([1 + 2j, 3 + 4j]).to(torch.complex32)
        out = torch.zeros(2, dtype=torch.complex32)[1:].conj()
        options = dict(dtypes="complex32", shapes=[(3, 40)], layouts="all", framework="torch")
        assert eo.sweep("mul", eo.mul, **options)
        assert not eo.sweep("mul", lambda a, b, out: eo.mul(a, a), **options)
        print(eo.mul(a, b).dtype, eo.mul(a, b).item(), eo.mul(a[None], b, out=out).item())
    """
    assert output_of(source) == "torch.complex32 (-5+10j) (-5+10j)"


def test_the_first_input_decides_the_framework():
    assert isinstance(eo.mul(np.float32(2), torch.ones(2)), np.ndarray)
    assert eo.mul(torch.tensor(3.0), np.float32(2)).shape == torch.Size([])
    assert eo.inv(torch.ones(0, 3)).shape == torch.Size([0, 3])
    assert eo.inv(torch.ones(0, 3), out=torch.ones(0, 3)).shape == torch.Size([0, 3])


def test_gradients_and_lazy_views():
    assert eo.inv(torch.nn.Parameter(torch.full((2,), 4.0))).tolist() == [0.25, 0.25]
    z = torch.tensor([1 + 2j])
    assert eo.mul(z.conj(), z).tolist() == [5]
    assert z.conj().imag.is_neg()
    assert eo.inv(z.conj().imag).tolist() == [-0.5]
    out = torch.zeros(1, dtype=torch.complex64).conj()
    assert eo.mul(z, z, out=out) is out
    assert out.tolist() == [-3 + 4j]


def test_out_is_written_in_place_and_autograd_knows():
    x = torch.full((4,), 2.0, requires_grad=True)
    saved = x.exp()
    eo.inv(x[:2], out=saved[::2])
    assert saved[::2].tolist() == [0.5, 0.5]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        saved.sum().backward()
    with torch.inference_mode():
        assert eo.eye_diagonal(torch.zeros(1, 2)).tolist() == [[1, 0]]


def test_an_unaligned_tensor_is_read_and_written():
    x = torch.frombuffer(bytearray(9), dtype=torch.float32, offset=1).fill_(4)
    assert eo.inv(x, out=x).tolist() == [0.25, 0.25]


def test_a_tensor_can_still_be_resized():
    x = torch.ones(2)
    eo.inv(x)
    assert x.resize_(1000).numel() == 1000


def test_a_tensor_on_a_gpu():
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    x = torch.full((3,), 4.0, device="cuda")
    result = eo.inv(x)
    assert (result.device, result.tolist()) == (x.device, [0.25] * 3)
    assert eo.inv(x, out=x).tolist() == [0.25] * 3


def test_tensors_without_plain_elements_are_refused():
    for tensor in (torch.ones(2, device="meta"), torch.ones(2).to_sparse()):
        with pytest.raises(eo.Error, match="must be a dense one"):
            eo.inv(tensor)
    with pytest.raises(eo.Error, match="x has dtype"):
        eo.inv(torch.ones(2, dtype=torch.float8_e4m3fn))


def test_generate_for_torch():
    case = eo.generate("inv", torch.bfloat16, (5,), framework="torch")
    golden = eo.generate("inv", "bfloat16", (5,)).golden
    assert case.golden.view(torch.uint16).tolist() == bits(golden)
    with pytest.raises(eo.Error, match="device is 'abacus'"):
        eo.generate("inv", "float32", (5,), framework="torch", device="abacus")


@pytest.mark.parametrize("imports", ["torch, exactops", "exactops, torch"])
def test_threads_and_fork_in_either_order_of_imports(imports):
    source = f"""
        import {imports}, multiprocessing
        x = torch.full((1 << 22,), 2.0) * 2
        def work():
            assert (exactops.inv(x, threads=2).numpy() == 0.25).all()
        work()
        child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
        child.start()
        child.join(100)
        print(child.exitcode)
    """
    assert output_of(source) == "0"


FEW = {"shapes": [(5,), (3, 40)], "framework": "torch"}


def test_torch_is_a_kernel_as_it_stands():
    eo.assert_conforms("mul", torch.mul, dtypes=[torch.float32], framework="torch")
    eo.assert_conforms("mul", torch.mul, dtypes=["bfloat16", "int8"], layouts="all", **FEW)


def test_a_layout_that_torch_lacks_is_refused():
    with pytest.raises(eo.Error, match="PyTorch has no reversed layout"):
        eo.sweep("mul", torch.mul, layouts=["padded", "reversed"], **FEW)


def test_a_gather_that_overwrites_plane_0_is_given_a_clone():
    def in_place(x, sections):
        for plane in (1, 2):
            columns = slice(plane, 3 * sections[plane], 3)
            x[0, ..., columns] = x[plane, ..., columns]
        return x[0]

    def sweep(kernel):
        options = {"dtypes": "float32", "shapes": [(3, 2, 5, 64)], "sections": (24, 20, 20)}
        return eo.sweep("interleaved_mrope", kernel, framework="torch", **options)

    assert sweep(lambda x, out, sections: in_place(x, sections)).causes == ["input-modified"]
    assert sweep(lambda x, out, sections: in_place(x.clone(), sections))


def test_a_stray_write_on_a_device_comes_back(monkeypatch):
    def stray(x, out):
        torch.reciprocal(x, out=out)
        out.as_strided((1,), (1,), out.storage_offset() + out.numel()).zero_()

    # A copy in the host's memory stands in for one on a device.
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, device: tensor.clone())
    assert eo.sweep("inv", torch.reciprocal, dtypes=["float32"], layouts="all", **FEW)
    assert eo.sweep("inv", stray, dtypes=["float32"], **FEW).causes == ["out-of-bounds-write"]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak of memory in Linux's units")
@pytest.mark.parametrize("isolate", [False, True])
def test_the_gaps_between_far_rows_are_not_copied(isolate):
    source = f"""
        import resource, torch, exactops as eo
        torch.Tensor.to = lambda tensor, device: tensor.clone()
        def stray(a, b, out):
            torch.mul(a, b, out=out)
            out.as_strided((1,), (1,), out.shape[-1] + 64).zero_()
        [case] = eo.cases("mul", dtypes="int8", shapes=[(2, 40)], layouts="far", effort="smoke")
        options = dict(framework="torch", isolate={isolate})
        print(case.run(torch.mul, **options).passed, case.run(stray, **options).causes)
        users = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        print(max(resource.getrusage(each).ru_maxrss for each in users) < 2 << 20)
    """
    assert output_of(source).splitlines() == ["True ['out-of-bounds-write']", "True"]


def test_a_device_that_lacks_the_memory_is_our_error(monkeypatch):
    def exhausted(tensor, device):
        raise torch.cuda.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(torch.Tensor, "to", exhausted)
    with pytest.raises(eo.Error, match="too little memory.*Lower max_elements"):
        eo.sweep("inv", torch.reciprocal, **FEW)


@pytest.mark.parametrize(
    ("kind", "version", "can"),
    [
        ("cuda", "2.1.0", True),
        ("npu", "2.1.0", False),
        ("npu", "2.2.2", False),
        ("npu", "2.10.0", True),
        ("mps", "2.10.0", False),
    ],
)
def test_which_storages_are_sliced(kind, version, can):
    stand_in = SimpleNamespace(__version__=type(torch.__version__)(version))
    assert _placement._can_slice_storage(stand_in, SimpleNamespace(type=kind)) == can


def test_a_storage_that_cannot_be_sliced_keeps_its_guards(monkeypatch):
    def stray(x, out):
        torch.reciprocal(x, out=out)
        out.as_strided((1,), (1,), out.storage_offset() - 1).zero_()

    monkeypatch.setattr(_placement, "_can_slice_storage", lambda torch, device: False)
    monkeypatch.setattr(torch.UntypedStorage, "__getitem__", None)
    assert eo.sweep("inv", torch.reciprocal, dtypes=["float32"], layouts="all", **FEW)
    assert eo.sweep("inv", stray, dtypes=["float32"], **FEW).causes == ["out-of-bounds-write"]


def test_only_the_offset_layout_has_a_storage_offset():
    def from_the_storage(x, out):
        torch.reciprocal(x.as_strided(x.shape, x.stride(), 0), out=out)

    options = {"dtypes": ["float32"], **FEW}
    eo.assert_conforms("inv", from_the_storage, layouts=["contiguous", "padded"], **options)
    assert eo.sweep("inv", from_the_storage, layouts="offset", **options).causes == [
        "ignored-offset"
    ]


def test_a_result_that_out_is_set_to_counts():
    def kernel(x, out):
        out.set_(torch.reciprocal(x))

    eo.assert_conforms("inv", kernel, dtypes=["float32"], **FEW)


def test_the_device_is_made_current_and_synchronised():
    events = []

    @contextlib.contextmanager
    def current(device):
        events.append("enter")
        yield
        events.append("leave")

    stand_in = SimpleNamespace(device=current, synchronize=lambda: events.append("synchronise"))
    with _placement._synchronised(SimpleNamespace(npu=stand_in), SimpleNamespace(type="npu")):
        events.append("kernel")
    assert events == ["enter", "synchronise", "kernel", "synchronise", "leave"]


def test_isolation_refuses_a_device_that_is_open(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    with pytest.raises(eo.Error, match="already opened the device cuda"):
        eo.sweep("inv", torch.reciprocal, isolate=True, device="cuda", **FEW)


def test_a_device_that_the_child_cannot_open_is_our_error(monkeypatch):
    def as_after_is_available(*shape, device):
        raise RuntimeError("Cannot re-initialize CUDA in forked subprocess.")

    monkeypatch.setattr(torch, "empty", as_after_is_available)
    with pytest.raises(eo.Error, match=r"Even torch.cuda.is_available\(\) opens it"):
        eo.sweep("inv", torch.reciprocal, isolate=True, device="cuda", **FEW)


def test_an_isolated_kernel_may_use_the_threads_of_torch():
    torch.ones(1 << 22).sum()
    options = {"dtypes": ["float32"], "shapes": [(1 << 20,)], "effort": "smoke", "timeout": 60}
    eo.assert_conforms("mul", torch.mul, framework="torch", **options)


@pytest.mark.parametrize("limit", [{}, {"recompile_limit": 2}])
def test_compiled_code_is_what_is_tested_past_the_limit_of_recompilations(limit):
    if not limit.keys() <= inspect.signature(torch.compile).parameters.keys():
        pytest.skip("this PyTorch has no limit for one function")
    torch.compiler.reset()

    def faulty_compiler(graph, inputs):
        return lambda x: (graph(x)[0] + (x.numel() >= 20),)

    compiled = torch.compile(lambda x: 1 / x, backend=faulty_compiler, dynamic=False, **limit)
    for size in range(1, 12):
        compiled(torch.ones(size))
    shapes = [(size,) for size in range(8, 21)]
    options = {"dtypes": ["float32"], "shapes": shapes, "effort": "smoke", "data": "ordinary"}
    report = eo.sweep("inv", lambda x, out: compiled(x), framework="torch", **options)
    assert {failure.report.elements for failure in report.failures} == {20}


def test_a_reference_gets_torch_tensors():
    options = {"dtypes": ["bfloat16"], "shapes": [(3, 40)], "framework": "torch"}
    eo.assert_conforms(eo.Reference(torch.sub, inputs=2), torch.sub, **options)
    x = torch.tensor([-1.0, 2.0])
    assert eo.check(torch.nn.ReLU(), [x], torch.tensor([0.0, 2.0])).passed
    with pytest.raises(eo.Error, match="changed its input"):
        eo.check(torch.nn.ReLU(inplace=True), [x], x)


def test_a_reference_frees_no_answer():
    shapes = [(size,) for size in (9, 17, 100, 1000, 5000)]
    options = {"dtypes": ["int32"], "shapes": shapes, "framework": "torch"}
    report = eo.sweep(lambda x: -x, lambda x, out: torch.empty_like(out), **options)
    assert len(report.failures) == report.cases


def test_no_temporary_of_the_reference_is_left_for_the_kernel():
    def with_many_temporaries(a, b):
        copies = [a.float() + b.float() for _ in range(30)]
        return copies[0].double()

    found = []

    def kernel(a, b, out):
        fresh = torch.empty_like(out)
        torch.add(a, b, out=out)
        found.append(bool((fresh == out).float().mean() > 0.5))

    # Keeping one tensor in three leaves thousands of holes for the temporaries to hide in.
    between_holes = [torch.empty(size % 100 + 1) for size in range(60000)][::3]
    shapes = [(size,) for size in (*range(3, 400, 3), 1000, 5000)]
    options = {"dtypes": "float32", "shapes": shapes, "data": "ordinary", "framework": "torch"}
    assert eo.sweep(with_many_temporaries, kernel, **options).cases == len(found)
    between_holes.clear()
    assert not any(found)


def test_making_finite_data_frees_no_answer():
    options = {"dtypes": ["float32"], "max_elements": 5000, "data": "finite"}
    report = eo.sweep("mul", lambda a, b, out: torch.empty_like(out), framework="torch", **options)
    cases = eo.cases("mul", **options)
    with_elements = {case.id for case in cases if not any(0 in shape for shape in case.shapes)}
    assert with_elements <= {failure.id for failure in report.failures}


@pytest.mark.parametrize("copies", [False, True])
def test_a_signature_with_an_output_in_place(monkeypatch, copies):
    def scale_and_pick(x, column, scale):
        return x.gather(1, column[:, None])[:, 0], x * scale

    def kernel(x, column, picked, scale):
        picked[...], x[...] = scale_and_pick(x, column, scale)

    def forgets_x(x, column, picked, scale):
        picked[...] = scale_and_pick(x, column, scale)[0]

    if copies:
        # A copy in the host's memory stands in for one on a device.
        monkeypatch.setattr(torch.Tensor, "to", lambda tensor, device: tensor.clone())
    reference = eo.Reference(
        scale_and_pick,
        inputs={"x": "M N", "column": eo.Index("M", "N", dtype=torch.int64)},
        outputs={"picked": "M", "x": "M N"},
        scalars={"scale": [0.5, -2.0]},
        prepare=lambda x, column: {"column": column.sort().values},
    )
    options = {"dtypes": [torch.bfloat16], "framework": "torch", "effort": "smoke"}
    eo.assert_conforms(reference, kernel, layouts="all", **options)
    assert not eo.sweep(reference, forgets_x, **options)
    eo.assert_conforms(
        reference, lambda x, column, picked, scale: scale_and_pick(x, column, scale), **options
    )
    case = eo.generate(reference, "float32", [(3, 5), (3,)], framework="torch")
    eo.assert_matches(reference, case.inputs, case.goldens, scalars=case.scalars)
