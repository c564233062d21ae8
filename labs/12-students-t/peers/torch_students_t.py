"""PyTorch's density of Student's t distribution."""

from typing import Any

import torch


def run(x: Any, pdf: Any, n: int, nu: float) -> None:
    distribution = torch.distributions.StudentT(nu, validate_args=False)
    torch.exp(distribution.log_prob(x(n)), out=pdf(n))
