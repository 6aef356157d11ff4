from fivesums._kernels.native cimport DigitLoops, FloatLoops, HornerLoops, LoadLoops

cdef extern from *:
    # The build defines these as the compiler's CPU checks on x86-64, and as 0 elsewhere.
    bint CPU_RUNS_AVX2
    bint CPU_RUNS_AVX512

cdef DigitLoops digit_loops
cdef FloatLoops float_loops
cdef HornerLoops horner_loops
cdef LoadLoops load_loops
