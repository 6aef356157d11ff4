"""Chooses, at import, the widest build of the vector loops that this CPU runs."""

from importlib import import_module

import cython
from cython import address, cast


def supported_variants() -> list[str]:
    """The builds that this CPU runs, the widest last."""
    variants = ["baseline"]
    if CPU_RUNS_AVX2:
        variants.append("avx2")
    if CPU_RUNS_AVX512:
        variants.append("avx512")
    return variants


def use_variant(variant: str) -> None:
    """Switch builds. For tests and benchmarks: no batch may be running."""
    if variant not in supported_variants():
        raise ValueError(f"this CPU cannot run the {variant} kernel")
    for loops, table in (
        ("digit_loops", cast(cython.size_t, address(digit_loops))),
        ("float_loops", cast(cython.size_t, address(float_loops))),
        ("horner_loops", cast(cython.size_t, address(horner_loops))),
        ("load_loops", cast(cython.size_t, address(load_loops))),
    ):
        import_module(f"fivesums._kernels.{loops}_{variant}").install(table)


use_variant(supported_variants()[-1])
