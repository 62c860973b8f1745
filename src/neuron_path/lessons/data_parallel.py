"""The data-parallel lesson's exercises and quiz. Its kernel has NumPy, and no torch."""

from typing import Any

import numpy as np

from neuron_path.teaching.exercise import Case, Exercise, Mistake
from neuron_path.teaching.quiz import Option, Question


def whole_gradient(gradients: np.ndarray, tokens: np.ndarray) -> Any:
    shares = tokens / tokens.sum()
    return shares @ gradients


def idle_share(seconds: np.ndarray) -> float:
    workers = seconds.shape[1]
    paid_for = workers * seconds.max(axis=1).sum()
    return float(1 - seconds.sum() / paid_for)


EXERCISES = (
    Exercise(
        solution=whole_gradient,
        minutes=5,
        cases=(
            Case(np.array([[4.0, 0.0], [0.0, 8.0]]), np.array([30, 10])),
            Case(np.array([[1.0, 2.0, 3.0], [3.0, 6.0, -1.0]]), np.array([50, 50])),
            Case(np.array([[2.0, 1.0], [0.0, 0.0], [-1.0, 4.0]]), np.array([5, 0, 15])),
        ),
        mistakes=(
            Mistake(
                lambda gradients, tokens: gradients.mean(axis=0),
                "This gives every worker the same say, so a token on a worker with few of them "
                "counts for more. Give every token the same say.",
            ),
            Mistake(
                lambda gradients, tokens: tokens @ gradients,
                "That is the sum over all the tokens. The loss is their mean, so divide by how "
                "many there are.",
            ),
            Mistake(
                lambda gradients, tokens: (tokens / tokens.sum()) @ gradients / len(tokens),
                "The shares already add up to 1, so there is no need to divide by the number of "
                "workers as well.",
            ),
        ),
        hint="A mean times its count is a sum. Add up the workers' sums, and make a mean again.",
        explanation="Each worker counts in proportion to its tokens. In a real job that is one "
        "more all-reduce, of the counts: each worker then divides its summed loss by the total, "
        "and the gradients are added up. With equal counts it is the plain average.",
    ),
    Exercise(
        solution=idle_share,
        minutes=6,
        cases=(
            Case(np.array([[1.0, 3.0], [1.0, 3.0], [1.0, 3.0]])),
            Case(np.array([[1.0, 3.0], [3.0, 1.0]])),
            Case(np.array([[1.0, 1.0, 1.0, 9.0], [2.0, 4.0, 2.0, 2.0]])),
            Case(np.array([[2.0, 2.0, 2.0]])),
        ),
        mistakes=(
            Mistake(
                lambda seconds: 1 - seconds.sum(axis=0).mean() / seconds.sum(axis=0).max(),
                "This compares the workers' totals, as if they met only at the end. They meet in "
                "every step, so find the slowest of each step.",
            ),
            Mistake(
                lambda seconds: (1 - seconds.mean(axis=1) / seconds.max(axis=1)).mean(),
                "This averages each step's share, so a short step counts as much as a long one. "
                "Add up the seconds first, and divide once.",
            ),
            Mistake(
                lambda seconds: seconds.mean(axis=1).sum() / seconds.max(axis=1).sum(),
                "That is the share spent working. The rest is the waiting.",
            ),
        ),
        hint="A step lasts as long as the largest number in its row, and every worker is there "
        "for all of it.",
        explanation="In the second case the two workers do the same work in all, and still lose "
        "a third of their time, because they are slow in different steps. So a job needs no "
        "broken machine to have stragglers. The more workers it has, the likelier it is that "
        "one of them is having a bad step.",
    ),
)

QUIZ = (
    Question(
        "A model is too large for one core's memory. You train it data parallel on four cores. "
        "What happens?",
        (
            Option(
                "It fits, as each core holds a quarter of the weights.",
                why="That is tensor or pipeline parallelism. Data parallelism divides the batch.",
            ),
            Option(
                "It still fails, as each core holds all the weights.",
                why="Every worker has a whole copy, with its gradients and optimizer state. You "
                "need a way that divides the model.",
                correct=True,
            ),
            Option(
                "It fits, as long as the batch divides by four.",
                why="A smaller share of the batch saves memory for activations. The weights take "
                "as much as before.",
            ),
        ),
    ),
    Question(
        "Worker 0 has 101 batches in an epoch, and the other workers have 100. The job runs for "
        "one epoch. How does it end?",
        (
            Option(
                "Worker 0 waits in an all-reduce, and hangs or fails.",
                why="A collective needs every worker, and the others never make that call. Give "
                "all the workers the same number of steps.",
                correct=True,
            ),
            Option(
                "Worker 0 takes the last step alone, and all is well.",
                why="Its step contains an all-reduce, which cannot finish without the others.",
            ),
            Option(
                "torchrun shares the last batch among the workers.",
                why="torchrun starts processes and watches them. It never sees your data.",
            ),
        ),
    ),
    Question(
        "A 64-worker job has slowed down. Worker 17 spends almost no time in the all-reduce, and "
        "the others spend most of each step there. Where do you look?",
        (
            Option(
                "At the links between the other 63 workers.",
                why="Slow links would keep worker 17 in the all-reduce too. The others are only "
                "waiting there.",
            ),
            Option(
                "At whether worker 17 skips the all-reduce.",
                why="If it did, the others would never get out of it.",
            ),
            Option(
                "At what worker 17 does before the all-reduce.",
                why="The last to arrive is the only one that does not wait. Look at its data "
                "loading, its host, and whether it is compiling.",
                correct=True,
            ),
        ),
    ),
    Question(
        "You go from 4 workers to 64, and keep 32 examples on each. What else has changed?",
        (
            Option(
                "Nothing: each worker computes what it did before.",
                why="Each does, but the update now averages over all of their examples.",
            ),
            Option(
                "The batch is 16 times larger, with fewer updates an epoch.",
                why="The job is one large batch, now of 2,048. That is a different training run, "
                "and its learning rate may need tuning again.",
                correct=True,
            ),
            Option(
                "The gradient is 16 times larger, with the same updates an epoch.",
                why="The sum is divided by the number of workers, so the gradient keeps its "
                "scale. And the data is used up 16 times as fast.",
            ),
        ),
    ),
)
