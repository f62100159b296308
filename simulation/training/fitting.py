"""What the training of every network shares."""

import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from analysis.arrays import Floats, Ints

Tensor = Any  # torch is not installed where types are checked
Module: Any = nn.Module
ORTHOGONAL_RATE = 0.01


def convolution(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> Any:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


def to_bytes(windows: Floats) -> Ints:
    """Examples are kept in a byte a cell, so that many fit in memory."""
    return np.rint(windows * 127).astype(np.int8)


def from_bytes(windows: Ints) -> Tensor:
    return (torch.from_numpy(windows) / 127).contiguous(memory_format=torch.channels_last)


def run(network: Any, batch: Tensor) -> Any:
    """In 16 bits where the processor has them, which is about twice as fast."""
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        return network(batch)


class Orthogonal(torch.optim.Optimizer):  # type: ignore[misc]
    """Muon: momentum, with each matrix's update made nearly orthogonal. It needs about half of Adam's steps."""

    def __init__(self, matrices: list[Tensor], rate: float) -> None:
        super().__init__(matrices, {"lr": rate})

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix)).lerp_(matrix.grad, 0.1)
            update = matrix.grad.lerp(momentum, 0.9).flatten(1)
            update = update / (update.norm() + 1e-7)
            for _ in range(4):  # Newton-Schulz
                gram = update @ update.T
                update = torch.addmm(
                    update, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445
                )
            matrix.mul_(1 - 0.05 * group["lr"]).sub_(update.reshape(matrix.shape), alpha=group["lr"])


def fit(
    name: str,
    network: Any,
    steps: int,
    next_loss: Callable[[], Tensor],
    rate: float = 4e-3,
    orthogonal: Sequence[Tensor] = (),
) -> None:
    """The matrices in `orthogonal` are trained by Muon, and everything else by Adam."""
    network.to(memory_format=torch.channels_last).train()
    steps = max(steps, 20)  # The schedule needs two steps to warm up in.
    others = [each for each in network.parameters() if not any(each is matrix for matrix in orthogonal)]
    optimisers = [torch.optim.AdamW(others, rate, weight_decay=0.05, fused=True)]
    schedules = [torch.optim.lr_scheduler.OneCycleLR(optimisers[0], rate, total_steps=steps, pct_start=0.1)]
    if orthogonal:
        optimisers.append(Orthogonal(list(orthogonal), ORTHOGONAL_RATE))
        schedules.append(torch.optim.lr_scheduler.LambdaLR(optimisers[1], lambda n: min((n + 1) / 50, 1 - n / steps)))
    began, losses = time.monotonic(), []
    for step in range(1, steps + 1):
        loss = next_loss()
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        for each in (*optimisers, *schedules):
            each.step()
        losses.append(loss.item())
        if step % max(1, steps // 20) == 0:
            print(
                f"{name}: step {step} of {steps}, loss {np.mean(losses):.4f}, {time.monotonic() - began:.0f} s",
                file=sys.stderr,
            )
            losses.clear()
    network.eval()


def export(network: Any, shape: tuple[int, ...], path: Path) -> None:
    network = network.to(memory_format=torch.contiguous_format).eval()
    example = (torch.zeros(2, *shape),)
    torch.onnx.export(network, example, path, input_names=["input"], dynamic_axes={"input": {0: "n"}}, dynamo=False)


def gather(name: str, job: Callable[[tuple[int, ...]], list[Any]], seed: tuple[int, int], jobs: int) -> list[Any]:
    """Run a seeded job many times on every core, and join each of the arrays that it returns."""
    made, jobs = [], max(1, jobs)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for part in pool.map(job, [(*seed, number) for number in range(jobs)]):
            made.append(part)
            if len(made) % max(1, jobs // 10) == 0:
                print(
                    f"{name}: {sum(len(each[0]) for each in made):,} examples, {len(made) / jobs:.0%}", file=sys.stderr
                )
    torch.manual_seed(seed[0])
    return [np.concatenate([part.pop(0) for part in made]) for _ in range(len(made[0]))]
