"""Map a function over blocks of rows: on threads, from disk, or on Dask workers."""
