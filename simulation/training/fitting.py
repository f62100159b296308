"""What the training of every network shares."""

import sys
import time
from collections.abc import Callable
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


def fit(name: str, network: Any, steps: int, next_loss: Callable[[], Tensor], rate: float = 4e-3) -> None:
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    began, losses = time.monotonic(), []
    for step in range(1, steps + 1):
        loss = next_loss()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        schedule.step()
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
