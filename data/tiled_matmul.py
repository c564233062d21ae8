"""The same kinds of matrices as for the plain multiplication."""

from matmul import golden, inputs

__all__ = ["golden", "inputs"]
