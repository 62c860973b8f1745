"""Lesson 08's exercises and quiz."""

import math

from neuron_path.teaching.exercise import Case, Exercise, Mistake
from neuron_path.teaching.quiz import Option, Question


def blocks_to_compile(context: int, sequences: int, block_size: int, prefix_caching: bool) -> int:
    if not prefix_caching:
        return sequences
    return sequences * math.ceil(context / block_size)


def second_bucket(lengths: list[int], largest: int, candidates: list[int]) -> int:
    def computed(size: int) -> int:
        return sum(size if length <= size else largest for length in lengths)

    return min(candidates, key=computed)


def _exact_fit_overflows(lengths: list[int], largest: int, candidates: list[int]) -> int:
    return second_bucket([length + 1 for length in lengths], largest, candidates)


def _forgets_the_long_ones(lengths: list[int], largest: int, candidates: list[int]) -> int:
    return min(candidates, key=lambda size: sum(size - n for n in lengths if n <= size))


def _holds_the_mean(lengths: list[int], largest: int, candidates: list[int]) -> int:
    return min(size for size in candidates if size >= sum(lengths) / len(lengths))


def _holds_the_most(lengths: list[int], largest: int, candidates: list[int]) -> int:
    return max(candidates, key=lambda size: sum(length <= size for length in lengths))


EXERCISES = (
    Exercise(
        solution=blocks_to_compile,
        minutes=4,
        cases=(
            Case(128, 4, 32, True),
            Case(512, 8, 32, False),
            Case(1000, 8, 32, True),
            Case(100, 3, 16, True),
        ),
        mistakes=(
            Mistake(
                lambda context, sequences, size, caching: sequences * math.ceil(context / size),
                "That is right with prefix caching. Without it nothing is paged: a block is a "
                "whole context long, whatever `block_size` says.",
            ),
            Mistake(
                lambda context, sequences, size, caching: (
                    math.ceil(sequences * context / size) if caching else sequences
                ),
                "Two requests cannot split a half-filled block between them. Round up for one "
                "request, and then multiply.",
            ),
            Mistake(
                lambda context, sequences, size, caching: (
                    sequences * (context // size if caching else 1)
                ),
                "The tokens that are left over after the last full block need a block too.",
            ),
            Mistake(
                lambda context, sequences, size, caching: (
                    sequences * (context // size + 1 if caching else 1)
                ),
                "A context that fills its blocks exactly needs no extra one.",
            ),
        ),
        hint="How many blocks does one request hold at its full length, in each of the layouts?",
        explanation="The first case is AWS's own TinyLlama example, and the second is the "
        "configuration of the next lesson. The scheduler hands out block numbers, so if it counts "
        "more than were compiled in, it points outside the cache.",
    ),
    Exercise(
        solution=second_bucket,
        minutes=6,
        cases=(
            Case([100, 110, 120, 900], 1024, [128, 256, 512]),
            Case([250, 256, 256, 500], 1024, [128, 256, 512]),
            Case([100, 400, 450, 500], 2048, [128, 256, 512, 1024]),
            Case([60, 70, 80, 90, 100, 200], 512, [128, 256, 384]),
        ),
        mistakes=(
            Mistake(
                _exact_fit_overflows,
                "A prompt of exactly 256 tokens fits a bucket of 256, with no padding at all.",
            ),
            Mistake(
                _forgets_the_long_ones,
                "You count only the prompts that fit the candidate. The others are padded too, "
                "all the way to `largest`.",
            ),
            Mistake(
                _holds_the_mean,
                "One long prompt drags the mean far from the rest. Work out what each candidate "
                "would cost over all the prompts.",
            ),
            Mistake(
                _holds_the_most,
                "A bucket that takes more prompts also pads the short ones further. Count tokens, "
                "not prompts.",
            ),
        ),
        hint="For one candidate, add up the size that each prompt is padded to. "
        "`min(candidates, key=...)` then picks the cheapest.",
        explanation="The real tokens are the same whatever you choose, so the smallest total has "
        "the least padding. The winner usually sits just above a crowd of prompts.",
    ),
)

QUIZ = (
    Question(
        "Seven people are reading streamed answers when an eighth sends a very long prompt. A "
        "place is free. On Neuron, what do the seven see?",
        (
            Option(
                "Their answers pause, and then go on as before.",
                why="A step is either prefill or decode, and prefill goes first. The longer the "
                "new prompt, the longer the pause.",
                correct=True,
            ),
            Option(
                "Nothing, as the prompt is read within their steps.",
                why="vLLM does that on a GPU. Neither Neuron plugin mixes the two in a step.",
            ),
            Option(
                "Nothing, as the prompt waits until all seven finish.",
                why="That would be static batching. A free place is filled at once.",
            ),
        ),
    ),
    Question(
        "Your prefill buckets are 128 and 2048. A longer greeting takes every prompt from 120 "
        "tokens to 135. What happens?",
        (
            Option(
                "Prefill does about an eighth more work.",
                why="That is the growth in real tokens. The cores compute the whole bucket.",
            ),
            Option(
                "The server stops to compile a graph for 135.",
                why="The graphs were all compiled at start-up. Buckets exist to prevent this.",
            ),
            Option(
                "Prefill runs on sixteen times as many tokens.",
                why="135 no longer fits in 128, so every prompt is padded to 2048. A bucket at 256 "
                "would cure it.",
                correct=True,
            ),
        ),
    ),
    Question(
        "No conversation of yours passes 1,000 tokens, but you set the context to 32,768 to be "
        "safe. The native plugin pages its cache. What can the long context cost?",
        (
            Option(
                "Nothing, because blocks are taken only as needed.",
                why="They are, but the scheduler admits requests as though each will grow to the "
                "whole context.",
            ),
            Option(
                "Fewer requests may be allowed to run at once.",
                why="The plugin cannot evict a request, so it lets in only as many as would fit at "
                "full length. Set the context to what you need.",
                correct=True,
            ),
            Option(
                "Running requests may be evicted and start again.",
                why="vLLM does that on a GPU when blocks run out. The native plugin cannot, and so "
                "makes sure that they never do.",
            ),
        ),
    ),
    Question(
        "A command that serves on a Trn1 has `override_neuron_config` in it. You move to a Trn2 "
        "with the newest DLAMI. What has to change?",
        (
            Option(
                "The clients, because the HTTP interface differs.",
                why="The API server is vLLM's own under both plugins, so clients stay as they are.",
            ),
            Option(
                "Only the degree, because the cores are different.",
                why="The degree may change, but that DLAMI also has a different plugin.",
            ),
            Option(
                "The Neuron options, because the plugin differs.",
                why="That DLAMI has only the native plugin, which reads `neuron_config`, with "
                "other names inside.",
                correct=True,
            ),
        ),
    ),
)
