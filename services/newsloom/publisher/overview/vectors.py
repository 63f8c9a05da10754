"""Sums and products of word vectors, in whole numbers so that every machine gets the same."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.jit import compiled_in_place, compiled_inner
from newsloom.domain.word_table import VECTOR_LENGTH, VECTOR_SIZE

Vectors = NDArray[np.int8]
Numbers = NDArray[np.int64]

SAME = VECTOR_LENGTH**2  # a vector's similarity to itself


def similarities(rows: Vectors, columns: Vectors) -> NDArray[np.int32]:
    products = np.empty((len(rows), len(columns)), np.int32)
    _multiply(np.ascontiguousarray(rows), np.ascontiguousarray(columns), products)
    return products


def centres(vectors: Vectors, groups: Numbers, count: int) -> Vectors:
    """The direction of each group's sum."""
    totals = np.zeros((count, VECTOR_SIZE), np.int64)
    _add(np.ascontiguousarray(vectors), groups, totals)
    lengths = np.sqrt((totals * totals).sum(axis=1, keepdims=True))
    directions: Vectors = np.rint(totals * VECTOR_LENGTH / np.maximum(lengths, 1)).astype(np.int8)
    return directions


def centre(vectors: Vectors) -> Vectors:
    """As one row."""
    return centres(vectors, np.zeros(len(vectors), np.int64), 1)


def weighted_sums(vectors: Vectors, weights: Numbers, members: Numbers) -> Vectors:
    """For each row of `members`, the direction of the sum of the vectors that it indexes."""
    sums = np.empty((len(members), VECTOR_SIZE), np.int8)
    _weigh(vectors, weights, members, np.empty(VECTOR_SIZE, np.int32), sums)
    return sums


def without(vectors: Vectors, common: Vectors) -> Vectors:
    """What each vector says besides `common`, which is one row."""
    rest = np.empty(vectors.shape, np.int8)
    _take_out(np.ascontiguousarray(vectors), common[0], np.empty(VECTOR_SIZE, np.int32), rest)
    return rest


@compiled_in_place
def _multiply(rows: Any, columns: Any, products: Any) -> None:
    for row in range(len(rows)):
        for column in range(len(columns)):
            total = np.int32(0)
            for axis in range(VECTOR_SIZE):
                total = np.int32(total + rows[row, axis] * columns[column, axis])
            products[row, column] = total


@compiled_in_place
def _add(vectors: Any, groups: Any, totals: Any) -> None:
    for row in range(len(vectors)):
        group = groups[row]
        for axis in range(VECTOR_SIZE):
            totals[group, axis] += vectors[row, axis]


@compiled_in_place
def _weigh(vectors: Any, weights: Any, members: Any, total: Any, sums: Any) -> None:
    for row in range(len(members)):
        total[:] = 0
        for place in range(members.shape[1]):
            member = members[row, place]
            weight = weights[member]
            if weight:
                for axis in range(VECTOR_SIZE):
                    total[axis] += weight * vectors[member, axis]
        _direct(total, sums[row])


@compiled_in_place
def _take_out(vectors: Any, common: Any, total: Any, rest: Any) -> None:
    for row in range(len(vectors)):
        shared = np.int32(0)
        for axis in range(VECTOR_SIZE):
            shared = np.int32(shared + vectors[row, axis] * common[axis])
        for axis in range(VECTOR_SIZE):
            total[axis] = vectors[row, axis] * SAME - shared * common[axis]
        _direct(total, rest[row])


@compiled_inner
def _direct(total: Any, vector: Any) -> None:
    square = 1
    for axis in range(VECTOR_SIZE):
        square += total[axis] * total[axis]
    scale = np.float32(VECTOR_LENGTH / np.sqrt(square))
    for axis in range(VECTOR_SIZE):
        vector[axis] = np.int32(np.rint(np.float32(total[axis]) * scale))
