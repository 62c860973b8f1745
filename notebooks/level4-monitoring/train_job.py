"""Lesson 06's training loop as a script that runs until it is stopped: something to monitor.

python train_job.py --backend {native,xla,cpu} --digits mnist_5k.csv.gz
"""

import argparse
import itertools
import os
import time

import numpy as np
import torch
from torch import nn

BATCH = 100


def open_device(backend):
    """The device, and the function that ends a step on it."""
    if backend == "native":
        return "neuron", lambda: None
    import torch_xla

    return torch_xla.device(), torch_xla.sync


def train(digits_file, device, end_step):
    """Train for ever, and yield each step's loss and the bytes that the model's tensors take."""
    table = torch.from_numpy(np.loadtxt(digits_file, delimiter=",", dtype=np.float32))
    images, labels = table[:, :-1] / 255, table[:, -1].long()
    model = nn.Sequential(
        nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU(), nn.Linear(128, 10)
    ).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    # Each weight has a gradient and a momentum of its own size.
    tensor_bytes = 3 * sum(weights.nbytes for weights in model.parameters())

    while True:
        rows = torch.randint(len(images), (BATCH,))
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(images[rows].to(device)), labels[rows].to(device))
        loss.backward()
        optimizer.step()
        end_step()
        yield loss.item(), tensor_bytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["native", "xla", "cpu"], required=True)
    parser.add_argument("--digits", required=True)
    arguments = parser.parse_args()
    steps = train(arguments.digits, *open_device(arguments.backend))

    # On a chip the Neuron runtime counts executions. The CPU stand-in needs a list of the steps.
    with open(os.environ.get("NEURON_PATH_STEP_LOG", os.devnull), "a", buffering=1) as step_log:  # noqa: PTH123
        for step in itertools.count(1):
            started = time.perf_counter()
            loss, tensor_bytes = next(steps)
            print(f"{time.perf_counter() - started:.6f} {tensor_bytes}", file=step_log)
            if step % 500 == 0:
                print(f"step {step}: loss {loss:.4f}")


if __name__ == "__main__":
    main()
