"""Packed rows: a queue, or a heap on each record's first word."""

import cython
from cython import cast, cfunc, declare, exceptval, nogil, pointer
from cython.cimports.cpython.mem import PyMem_RawFree, PyMem_RawMalloc
from cython.cimports.fivesums._kernels.native import ConstPointer, i64, index
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memcpy

sorted_words = declare(index, 0)  # qsort passes no context; the GIL guards this


@cfunc
@exceptval(check=False)
def record(store: pointer[Store], position: index) -> pointer[i64]:
    slot: index = store.head + position
    return store.data + (slot - store.capacity if slot >= store.capacity else slot) * store.words


@cfunc
@exceptval(check=False)
def move_to_new(store: pointer[Store], original: pointer[Store], capacity: index) -> cython.bint:
    data: pointer[i64] = cast(pointer[i64], PyMem_RawMalloc(capacity * original.words * 8))
    if data == cython.NULL:
        return False
    unwrapped: index = min(original.size, original.capacity - original.head) * original.words
    if original.size:
        memcpy(data, record(original, 0), unwrapped * 8)
        memcpy(data + unwrapped, original.data, (original.size * original.words - unwrapped) * 8)
    PyMem_RawFree(store.data)
    store[0] = Store(data, original.words, capacity, 0, original.size)
    return True


@cfunc
@exceptval(check=True)
def append(store: pointer[Store], most: index) -> pointer[i64]:
    """A new last record. Growing by an eighth keeps a full window near its bare size."""
    if store.size == store.capacity:
        if not move_to_new(store, store, min(store.size + store.size // 8 + 4, most)):
            raise MemoryError
    store.size += 1
    return record(store, store.size - 1)


@cfunc
@exceptval(check=False)
def trim(store: pointer[Store]) -> cython.void:
    if store.capacity > 2 * store.size + 32:
        move_to_new(store, store, store.size + store.size // 8 + 4)


@cfunc
@exceptval(check=False)
def drop_first(store: pointer[Store], count: index) -> cython.void:
    store.head += count - (store.capacity if store.head + count >= store.capacity else 0)
    store.size -= count


@cfunc
def copy_store(store: pointer[Store], original: pointer[Store]) -> cython.void:
    if original.size and not move_to_new(store, original, original.capacity):
        raise MemoryError


@cfunc
@exceptval(check=False)
def free_store(store: pointer[Store]) -> cython.void:
    PyMem_RawFree(store.data)


@cfunc
@exceptval(check=False)
def swap(heap: pointer[Store], a: index, b: index) -> cython.void:
    first: pointer[i64] = record(heap, a)
    second: pointer[i64] = record(heap, b)
    for i in range(heap.words):
        first[i], second[i] = second[i], first[i]


@cfunc
@exceptval(check=False)
def sift_last_up(heap: pointer[Store]) -> cython.void:
    child: index = heap.size - 1
    while child and record(heap, child)[0] < record(heap, (child - 1) // 2)[0]:
        swap(heap, child, (child - 1) // 2)
        child = (child - 1) // 2


@cfunc
@exceptval(check=False)
def drop_earliest(heap: pointer[Store]) -> cython.void:
    swap(heap, 0, heap.size - 1)
    heap.size -= 1
    trim(heap)
    parent: index = 0
    while 2 * parent + 1 < heap.size:
        child: index = 2 * parent + 1
        child += child + 1 < heap.size and record(heap, child + 1)[0] < record(heap, child)[0]
        if record(heap, parent)[0] <= record(heap, child)[0]:
            break
        swap(heap, parent, child)
        parent = child


@cfunc
@nogil
@exceptval(check=False)
def compare(a: ConstPointer, b: ConstPointer) -> cython.int:
    for i in range(sorted_words):
        if cast(pointer[i64], a)[i] != cast(pointer[i64], b)[i]:
            return -1 if cast(pointer[i64], a)[i] < cast(pointer[i64], b)[i] else 1
    return 0


@cfunc
@exceptval(check=False)
def sort_records(records: pointer[i64], size: index, words: index) -> cython.void:
    """As sequences of signed words."""
    global sorted_words
    sorted_words = words
    for i in range(1, size):
        if compare(records + (i - 1) * words, records + i * words) > 0:
            qsort(records, size, words * 8, compare)
            return
