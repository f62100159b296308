"""The arithmetic of analysis.default.shape, in torch, so that the network learns the very ratio that naming uses."""

import math

import torch
from torch.nn import functional

from simulation.training.fitting import Tensor

NAMING_RATIO = 5.0  # the log ratio near which being a true one matters most


def fused(beliefs: Tensor, used: Tensor, shared_error: Tensor) -> Tensor:
    """`fuse`, over the axis of looks, without its discount for wild ones."""
    precisions = beliefs[..., 1, :] * used[..., None]
    total = precisions.sum(-2)
    variance = shared_error * total / (precisions**2).sum(-2) + (1 - shared_error) / total
    return torch.stack([(precisions * beliefs[..., 0, :]).sum(-2) / total, 1 / variance], -2)


def log_ratios(first: Tensor, second: Tensor) -> Tensor:
    """Of every one of the first beliefs against every one of the second."""
    p, q = first[:, None, 1], second[None, :, 1]
    a, b, both = p * first[:, None, 0], q * second[None, :, 0], 1 + p + q
    apart = (a * a / (1 + p) - (1 + p).log()).sum(2) + (b * b / (1 + q) - (1 + q).log()).sum(2)
    return (((a + b) ** 2 / both - both.log()).sum(2) - apart) / 2


def pair_loss(first: Tensor, second: Tensor, at: float = NAMING_RATIO) -> Tensor:
    """Row n of both is one person. They must rank first, and the ratios must be true ones."""
    ratios, right = log_ratios(first, second), torch.arange(len(first))
    ranking = functional.cross_entropy(ratios, right) + functional.cross_entropy(ratios.T, right)
    wrong = functional.softplus(ratios - at).masked_fill(right[:, None] == right, 0).sum() / (
        len(right) ** 2 - len(right)
    )
    return (ranking / 2 + functional.softplus(at - ratios.diagonal()).mean() + math.exp(at) * wrong) / 2
