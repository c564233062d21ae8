"""The network as PyTorch runs it, with one or more launches for each layer."""

from typing import Any

import torch
from torch.nn import functional

FIELDS = (100, 4, 800, 8, 1280, 10)  # The sizes of the arrays in `Weights`.


def layer(images: Any, filters: Any, biases: Any) -> Any:
    convolved = functional.conv2d(images, filters.view(len(biases), -1, 5, 5), biases)
    return functional.max_pool2d(convolved, 2).relu_()


def run(images: Any, weights: Any, scores: Any, batch: int) -> None:
    filters1, biases1, filters2, biases2, dense, biases3 = weights(sum(FIELDS)).split(FIELDS)
    features = layer(layer(images(batch, 1, 28, 28), filters1, biases1), filters2, biases2)
    torch.addmm(biases3, features.flatten(1), dense.view(10, -1).T, out=scores(batch, 10))
