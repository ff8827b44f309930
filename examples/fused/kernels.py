"""Five fused kernels in Triton, for contiguous tensors. references.py defines their operators."""

import torch
import triton
import triton.language as tl

# The interpreter's time goes with the number of tiles, and a GPU has no room for such large ones.
TILE = 65536 if triton.knobs.runtime.interpret else 2048


def _tiling(rows: int, columns: int) -> tuple[int, int, int]:
    """The number of programs, and the rows and columns of a tile."""
    tile_columns = min(triton.next_power_of_2(columns), TILE // 16)
    tile_rows = min(triton.next_power_of_2(rows), TILE // tile_columns)
    return triton.cdiv(rows, tile_rows), tile_rows, tile_columns


@triton.jit
def _own_rows(ROWS: tl.constexpr) -> tl.tensor:
    return tl.program_id(0).to(tl.int64) * ROWS + tl.arange(0, ROWS)[:, None]


@triton.jit
def _load_float(pointers: tl.tensor, inside: tl.tensor, other: tl.constexpr = 0) -> tl.tensor:
    return tl.load(pointers, inside, other).to(tl.float32)


@triton.jit
def _add_rms_norm(
    x: tl.tensor,
    residual: tl.tensor,
    weight: tl.tensor,
    out: tl.tensor,
    eps: tl.tensor,
    m: tl.tensor,
    N: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    row = _own_rows(ROWS)
    squares = tl.zeros((ROWS, COLUMNS), tl.float32)
    for start in range(0, N, COLUMNS):
        column = start + tl.arange(0, COLUMNS)[None, :]
        index, inside = row * N + column, (row < m) & (column < N)
        total = _load_float(x + index, inside) + _load_float(residual + index, inside)
        squares += total * total
    scale = tl.rsqrt(tl.sum(squares, 1, keep_dims=True) / N + eps)
    for start in range(0, N, COLUMNS):
        column = start + tl.arange(0, COLUMNS)[None, :]
        index, inside = row * N + column, (row < m) & (column < N)
        total = _load_float(x + index, inside) + _load_float(residual + index, inside)
        tl.store(out + index, total * scale * _load_float(weight + column, column < N), inside)
        tl.store(residual + index, total, inside)


def add_rms_norm(
    x: torch.Tensor, residual: torch.Tensor, weight: torch.Tensor, out: torch.Tensor, eps: float
) -> None:
    programs, *tile = _tiling(*x.shape)
    _add_rms_norm[(programs,)](x, residual, weight, out, eps, *x.shape, *tile)


@triton.jit
def _cross_entropy(
    logits: tl.tensor,
    target: tl.tensor,
    loss: tl.tensor,
    m: tl.tensor,
    V: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    row = _own_rows(ROWS)
    # Starting from -inf would give NaN for a first tile that is all -inf.
    largest = tl.full((ROWS, 1), -3e38, tl.float32)
    total = tl.zeros((ROWS, 1), tl.float32)
    for start in range(0, V, COLUMNS):
        column = start + tl.arange(0, COLUMNS)[None, :]
        x = _load_float(logits + row * V + column, (row < m) & (column < V), float("-inf"))
        previous, largest = largest, tl.maximum(largest, tl.max(x, 1, keep_dims=True))
        total = total * tl.exp(previous - largest) + tl.sum(tl.exp(x - largest), 1, keep_dims=True)
    label = tl.load(target + row, row < m, -100)
    chosen = _load_float(logits + row * V + label, label != -100)
    tl.store(loss + row, tl.where(label != -100, largest - chosen + tl.log(total), 0), row < m)


def cross_entropy(logits: torch.Tensor, target: torch.Tensor, loss: torch.Tensor) -> None:
    programs, *tile = _tiling(*logits.shape)
    _cross_entropy[(programs,)](logits, target, loss, *logits.shape, *tile)


@triton.jit
def _silu_and_mul(
    x: tl.tensor, out: tl.tensor, count: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr
) -> None:
    index = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    gates, inside = x + index // n * 2 * n + index % n, index < count
    gate, up = _load_float(gates, inside), _load_float(gates + n, inside)
    tl.store(out + index, gate * tl.sigmoid(gate) * up, inside)


def silu_and_mul(x: torch.Tensor, out: torch.Tensor) -> None:
    block = min(triton.next_power_of_2(out.numel()), TILE)
    _silu_and_mul[(triton.cdiv(out.numel(), block),)](x, out, out.numel(), out.shape[-1], block)


@triton.jit
def _rotate(
    x: tl.tensor,
    token: tl.tensor,
    column: tl.tensor,
    inside: tl.tensor,
    cos: tl.tensor,
    sin: tl.tensor,
    heads: tl.tensor,
    d: tl.tensor,
    HEADS: tl.constexpr,
) -> None:
    head = tl.arange(0, HEADS)[None, :, None]
    first, inside = x + (token * heads + head) * 2 * d + column, inside & (head < heads)
    a, b = _load_float(first, inside), _load_float(first + d, inside)
    tl.store(first, a * cos - b * sin, inside)
    tl.store(first + d, b * cos + a * sin, inside)


@triton.jit
def _mrope(
    positions: tl.tensor,
    q: tl.tensor,
    k: tl.tensor,
    cache: tl.tensor,
    height: tl.tensor,
    width: tl.tensor,
    tokens: tl.tensor,
    q_heads: tl.tensor,
    k_heads: tl.tensor,
    d: tl.tensor,
    TOKENS: tl.constexpr,
    HEADS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    token, column = _own_rows(TOKENS)[:, :, None], tl.arange(0, COLUMNS)[None, None, :]
    inside = (token < tokens) & (column < d)
    # The columns take time, height and width in turn, and time once a section has run out.
    turn = column % 3
    plane = tl.where(column // 3 < tl.where(turn == 1, height, width), turn, 0)
    angle = cache + tl.load(positions + plane * tokens + token, inside, 0) * 2 * d + column
    cos, sin = _load_float(angle, inside), _load_float(angle + d, inside)
    _rotate(q, token, column, inside, cos, sin, q_heads, d, HEADS)
    _rotate(k, token, column, inside, cos, sin, k_heads, d, HEADS)


def mrope(
    positions: torch.Tensor,
    q: torch.Tensor,
    k: torch.Tensor,
    cache: torch.Tensor,
    height: int,
    width: int,
) -> None:
    """Gathers each token's interleaved cosines and sines, and rotates `q` and `k` in place."""
    tokens, q_heads, k_heads, d = q.shape[0], q.shape[1], k.shape[1], cache.shape[1] // 2
    heads, columns = triton.next_power_of_2(max(q_heads, k_heads)), triton.next_power_of_2(d)
    programs, rows, _ = _tiling(tokens, heads * columns)
    sizes = tokens, q_heads, k_heads, d
    _mrope[(programs,)](positions, q, k, cache, height, width, *sizes, rows, heads, columns)


@triton.jit
def _store_kv(
    key: tl.tensor,
    value: tl.tensor,
    slots: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    tokens: tl.tensor,
    n: tl.tensor,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    token, column = _own_rows(ROWS), tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    slot = tl.load(slots + token, token < tokens, -1)
    source, destination, inside = token * n + column, slot * n + column, (slot >= 0) & (column < n)
    tl.store(keys + destination, tl.load(key + source, inside), inside)
    tl.store(values + destination, tl.load(value + source, inside), inside)


def store_kv(
    key: torch.Tensor, value: torch.Tensor, slots: torch.Tensor, cache: torch.Tensor
) -> None:
    tokens, n = key.flatten(1).shape
    programs, rows, columns = _tiling(tokens, n)
    grid = programs, triton.cdiv(n, columns)
    _store_kv[grid](key, value, slots, cache[0], cache[1], tokens, n, rows, columns)
