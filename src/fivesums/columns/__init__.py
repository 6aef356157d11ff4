"""Users' values and columns, in the forms that the kernels read.

numpy, pandas, Polars and Arrow are never imported to test for their types: an object of theirs
can only exist once its library is loaded.
"""
