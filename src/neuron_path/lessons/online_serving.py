"""Lesson 09's exercises and quiz."""

from neuron_path.teaching.exercise import Case, Exercise, Mistake
from neuron_path.teaching.quiz import Option, Question


def stream_speeds(arrivals: list[float]) -> tuple[float, float]:
    first, last = arrivals[0], arrivals[-1]
    return first, (len(arrivals) - 1) / (last - first)


def trim(lengths: list[int], max_tokens: int, context: int) -> list[int]:
    while sum(lengths) + max_tokens > context:
        lengths = lengths[2:]
    return lengths


def _one_at_a_time(lengths: list[int], max_tokens: int, context: int) -> list[int]:
    while sum(lengths) + max_tokens > context:
        lengths = lengths[1:]
    return lengths


EXERCISES = (
    Exercise(
        solution=stream_speeds,
        minutes=4,
        cases=(Case([1.0, 1.5, 2.0]), Case([0.2, 0.3]), Case([3.0, 3.1, 3.15, 3.3, 3.5])),
        mistakes=(
            Mistake(
                lambda arrivals: (arrivals[0], len(arrivals) / arrivals[-1]),
                "That divides by the whole time, prefill included, so a long prompt would look "
                "like slow decoding. Start the clock at the first token.",
            ),
            Mistake(
                lambda arrivals: (arrivals[0], len(arrivals) / (arrivals[-1] - arrivals[0])),
                "The clock starts at the first token, so that token was made before it started. "
                "Three tokens have two gaps between them.",
            ),
            Mistake(
                lambda times: (times[0], (times[-1] - times[0]) / (len(times) - 1)),
                "That is seconds for each token. Turn it over to get tokens a second.",
            ),
        ),
        hint="How many tokens came after the first, and how long did those take?",
        explanation="Prefill makes the first token, and decode makes the others. Benchmarks "
        "often give the second figure turned over, as the time per output token.",
    ),
    Exercise(
        solution=trim,
        minutes=6,
        cases=(
            Case([40, 60, 20], 100, 512),
            Case([200, 100, 50, 80, 30], 100, 512),
            Case([100, 112, 100, 50, 50], 100, 512),
            Case([90, 90, 150, 150, 40, 60, 30], 200, 512),
            Case([300, 150, 100], 400, 512),
        ),
        mistakes=(
            Mistake(
                lambda lengths, max_tokens, context: trim(lengths, 0, context),
                "The messages fit, but the answer does not. The context holds both, so count "
                "`max_tokens` too.",
            ),
            Mistake(
                _one_at_a_time,
                "That can leave an answer whose question has gone. Chat templates expect the user "
                "to speak first, so drop two messages at a time.",
            ),
            Mistake(
                lambda lengths, max_tokens, context: trim(lengths, max_tokens + 1, context),
                "A chat that fills the context exactly still fits. Check your comparison.",
            ),
        ),
        hint="While the total is too large, take a slice that leaves out the first two.",
        explanation="Every chat application does something like this, and it is why one seems to "
        "forget the start of a long conversation. A real one keeps its system message as well.",
    ),
)

QUIZ = (
    Question(
        "Your server is running on a chip. Which change costs a new compile?",
        (
            Option(
                "Sending a request with a higher `temperature`",
                why="That is a number in the request. It changes no tensor's shape.",
            ),
            Option(
                "Restarting with a larger `--max-model-len`",
                why="The context is part of the compiled shapes, so the cached graphs no longer "
                "fit.",
                correct=True,
            ),
            Option(
                "Restarting with a different `--port`",
                why="The port belongs to the web server. The model's graphs come from the cache.",
            ),
        ),
    ),
    Question(
        "Users say that answers now take long to begin. Their prompts are as before, no request "
        "fails, and `/health` says 200. What would you look at first?",
        (
            Option(
                "The count of waiting requests in `/metrics`",
                why="A full server queues what it cannot start. That adds to the time to first "
                "token, and causes no error.",
                correct=True,
            ),
            Option(
                "The log, for graphs that are being compiled",
                why="The shapes were compiled at start-up, before `/health` first answered.",
            ),
            Option(
                "The `temperature` that the clients are sending",
                why="That changes which token is picked, and hardly how soon.",
            ),
        ),
    ),
    Question(
        "A long chat worked for ten turns, and the eleventh gets status 400. What should the "
        "client do?",
        (
            Option(
                "Wait a little, and send the same request again.",
                why="That suits a server that is starting. A 400 blames the request, which will "
                "be just as long next time.",
            ),
            Option(
                "Reconnect, so that the server forgets the chat.",
                why="The server never remembered it. The client sends all of it each time.",
            ),
            Option(
                "Leave out the oldest turns, and send the rest.",
                why="The history and `max_tokens` together have outgrown the context.",
                correct=True,
            ),
        ),
    ),
    Question(
        "After you add a long system message, answers start later but then flow as fast as before. "
        "What has grown?",
        (
            Option(
                "The time spent in decode",
                why="Decode sets how fast the answer flows, and that has hardly changed.",
            ),
            Option(
                "The time spent compiling",
                why="That was done before `/health` first answered.",
            ),
            Option(
                "The time spent in prefill",
                why="The model reads the whole prompt before its first token, and the system "
                "message is sent with every request.",
                correct=True,
            ),
        ),
    ),
)
