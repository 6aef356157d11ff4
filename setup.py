"""Compiles the kernels. Everything else about the package is in pyproject.toml."""

import os
import platform
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("src/fivesums/_kernels")
GENERATED = Path("build/cython")

# Exactness rests on each addition rounding as written, so these come last and beat any CFLAGS.
FLAGS = ["-O3", "-g0", "-fno-fast-math", "-fno-strict-aliasing", "-fwrapv"]
FLAGS += ["-fno-math-errno", "-fno-trapping-math"]  # these change no value, and let loops vectorise
DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    "boundscheck": False,
    "cdivision": True,
    "initializedcheck": False,
    "infer_types": True,
}

# Variant: (doubles in a vector, the CPU features that its build may use).
VARIANTS = {"baseline": (2, [])}
X86_VARIANTS = {
    "avx2": (4, ["avx2", "fma", "bmi2"]),
    "avx512": (8, ["avx2", "fma", "bmi2", "avx512f", "avx512dq", "avx512bw", "avx512vl"]),
}
if "x86_64" in os.environ.get("ARCHFLAGS", platform.machine()):
    VARIANTS |= X86_VARIANTS


def cpu_check(variant: str) -> tuple[str, str]:
    features = VARIANTS[variant][1] if variant in VARIANTS else []
    checks = [f'__builtin_cpu_supports("{feature}")' for feature in features]
    return f"CPU_RUNS_{variant.upper()}", f"({'&&'.join(checks) or 0})"


def extension(source: Path, variant: str = "baseline") -> Extension:
    lanes, features = VARIANTS[variant]
    # Digits are exact with or without fused multiply-adds; floats must not depend on the CPU.
    contraction = "fast" if source.stem.startswith("digit_loops") else "off"
    macros = [("LANES", str(lanes)), *map(cpu_check, X86_VARIANTS)]
    if source.stem == "scans":  # its one loop is compiled for several sets of constant arguments
        macros.append(("CYTHON_INLINE", "inline __attribute__((always_inline))"))
    return Extension(
        f"fivesums._kernels.{source.stem}",
        [str(source)],
        define_macros=macros,
        extra_compile_args=[*FLAGS, f"-ffp-contract={contraction}", *(f"-m{f}" for f in features)],
    )


def variant_source(source: Path, variant: str) -> Path:
    """A copy under the variant's name, since Cython makes one module from one file."""
    copy = GENERATED / "variants" / f"{source.stem}_{variant}.py"
    if not copy.exists() or copy.read_bytes() != source.read_bytes():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.read_bytes())
    return copy


def extensions() -> list[Extension]:
    found = []
    for source in sorted(KERNELS.glob("[!_]*.py")):
        if source.stem.endswith("_loops"):
            found += [extension(variant_source(source, name), name) for name in VARIANTS]
        else:
            found.append(extension(source))
    return found


setup(
    ext_modules=cythonize(
        extensions(), build_dir=str(GENERATED), include_path=["src"], compiler_directives=DIRECTIVES
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
