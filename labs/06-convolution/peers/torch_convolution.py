"""PyTorch's convolution. It cannot write to `out`, so its time includes one more copy."""

from typing import Any

import torch


def run(image: Any, out: Any, weights: Any, width: int, height: int, radius: int) -> None:
    side = 2 * radius + 1
    on_device = weights(1, 1, side, side).cuda()
    result = torch.nn.functional.conv2d(image(1, 1, height, width), on_device, padding=radius)
    out(1, 1, height, width).copy_(result)
