"""lmbench measured beside its peers; see README.md in this folder."""

import os

# One thread each. The libraries read these as they load; the last is XLA's.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", NPROC="1")
