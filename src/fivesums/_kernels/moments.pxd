cimport cython
from fivesums._kernels.native cimport f64, i64
from fivesums._kernels.ratio cimport Ratio
from fivesums._kernels.running cimport Running

@cython.final
cdef class Moments:
    cdef readonly i64 n
    cdef readonly object names, decay
    cdef readonly Ratio weight, mean_x, mean_y, sxx, sxy, syy

@cython.final
cdef class FloatMoments:
    cdef readonly i64 n
    cdef readonly object names, decay
    cdef readonly f64 weight, mean_x, mean_y, sxx, sxy, syy
    cdef f64 residual
    cdef Running running
    cdef Moments widened

cdef FloatMoments float_moments(Running* running, i64 n, object names)
