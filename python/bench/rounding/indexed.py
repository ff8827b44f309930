"""Gathers and scatters, which must copy exactly, and leave other elements alone."""

import torch
from catalogue import Operator, Tensor, faulty, honest

import exactops as eo

SIZES = {"T": 32, "S": 64, "D": 128}

GATHER = Operator(
    lambda table, ids: table[ids],
    {"table": "S D", "ids": eo.Index("T", "S")},
    {"out": "T D"},
    SIZES,
)


@honest(GATHER, native=True)
def pytorch_embedding(table: Tensor, ids: Tensor) -> Tensor:
    return torch.nn.functional.embedding(ids, table)


@faulty(GATHER, dtypes=["float32"])
def gather_that_loses_the_last_bit(table: Tensor, ids: Tensor) -> Tensor:
    return (table[ids].view(torch.int32) & -2).view(torch.float32)


def scatter_add(total: Tensor, rows: Tensor, slots: Tensor) -> Tensor:
    return total.index_add(0, slots, rows)


SCATTER_ADD = Operator(
    scatter_add,
    {"total": "S D", "rows": "T D", "slots": eo.Index("T", "S")},
    {"total": "S D"},
    SIZES,
)


@honest(SCATTER_ADD)
def scatter_add_in_reverse(total: Tensor, rows: Tensor, slots: Tensor) -> Tensor:
    return scatter_add(total, rows.flip(0), slots.flip(0))


@faulty(SCATTER_ADD)
def scatter_add_without_atomics(total: Tensor, rows: Tensor, slots: Tensor) -> Tensor:
    return total.index_copy(0, slots, total[slots] + rows)


@faulty(SCATTER_ADD, dtypes=["float32"])
def scatter_add_that_rewrites_other_rows(total: Tensor, rows: Tensor, slots: Tensor) -> Tensor:
    return scatter_add(total * 0.1 * 10, rows, slots)
