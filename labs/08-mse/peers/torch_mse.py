"""PyTorch's mean squared error."""

from typing import Any

import torch


def run(predictions: Any, targets: Any, n: int, result: Any) -> None:
    result(1).copy_(torch.nn.functional.mse_loss(predictions(n), targets(n)))
