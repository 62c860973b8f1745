"""Exercises and quiz of lesson 04."""

from neuron_path.teaching.exercise import Case, Exercise, Mistake
from neuron_path.teaching.quiz import Option, Question


def torus_hops(start: int, end: int, side: int) -> int:
    rows = abs(start // side - end // side)
    columns = abs(start % side - end % side)
    return min(rows, side - rows) + min(columns, side - columns)


def _gaps(start: int, end: int, side: int) -> tuple[int, int]:
    return abs(start // side - end // side), abs(start % side - end % side)


def _no_wrapping(start: int, end: int, side: int) -> int:
    return sum(_gaps(start, end, side))


def _diagonal_moves(start: int, end: int, side: int) -> int:
    return max(min(gap, side - gap) for gap in _gaps(start, end, side))


def _forward_only(start: int, end: int, side: int) -> int:
    return (end // side - start // side) % side + (end - start) % side


def efa_seconds(size: float, instances: int, chips: int, gbps: float) -> float:
    share = size / chips
    sent = 2 * (instances - 1) / instances * share
    bytes_a_second = gbps * 1e9 / 8 / chips
    return sent / bytes_a_second


def _bits_as_bytes(size: float, instances: int, chips: int, gbps: float) -> float:
    return efa_seconds(size, instances, chips, gbps * 8)


def _whole_tensor(size: float, instances: int, chips: int, gbps: float) -> float:
    return efa_seconds(size * chips, instances, chips, gbps)


def _whole_network(size: float, instances: int, chips: int, gbps: float) -> float:
    return efa_seconds(size, instances, chips, gbps * chips)


def _one_lap(size: float, instances: int, chips: int, gbps: float) -> float:
    return efa_seconds(size, instances, chips, gbps) / 2


def _ring_of_chips(size: float, instances: int, chips: int, gbps: float) -> float:
    return efa_seconds(size, chips, chips, gbps)


EXERCISES = (
    Exercise(
        solution=torus_hops,
        minutes=5,
        cases=(
            Case(0, 1, 4),
            Case(0, 3, 4),
            Case(3, 4, 4),
            Case(0, 10, 4),
            Case(13, 1, 4),
            Case(9, 4, 4),
            Case(6, 6, 4),
            Case(0, 63, 8),
            Case(43, 8, 8),
            Case(2, 24, 5),
        ),
        mistakes=(
            Mistake(
                _no_wrapping,
                "This is the distance on a plain grid. On a torus you can also leave by one edge "
                "and come back at the other. How long is that way round?",
            ),
            Mistake(
                _diagonal_moves,
                "There are no diagonal links. A hop changes the row or the column, never both, so "
                "the two distances add up.",
            ),
            Mistake(
                _forward_only,
                "This only travels right and down. A link carries data both ways, so take the "
                "shorter way round each ring.",
            ),
        ),
        hint="`chip // side` is the row and `chip % side` is the column. Take them one at a time: "
        "if two rows are `gap` apart going one way, how far apart are they going the other?",
        explanation="Every row and every column is a ring, and each ring offers two ways round: "
        "`gap` and `side - gap`. Take the shorter in each and add them. Chips 3 and 4 have "
        "neighbouring numbers and are still two hops apart.",
    ),
    Exercise(
        solution=efa_seconds,
        minutes=7,
        cases=(
            Case(16e9, 2, 16, 3200),
            Case(16e9, 4, 16, 800),
            Case(6e9, 3, 4, 100),
            Case(16e9, 1, 16, 3200),
        ),
        mistakes=(
            Mistake(
                _bits_as_bytes,
                "This is 8 times too quick. Gbps counts bits, and the tensor's size is in bytes.",
            ),
            Mistake(
                _whole_tensor,
                "Here every chip sends the whole tensor across. After the first stage, a chip "
                "looks after only its own share of it.",
            ),
            Mistake(
                _whole_network,
                "Here each chip has the instance's whole network to itself. All the chips send at "
                "once, so they divide it.",
            ),
            Mistake(
                _one_lap,
                "This is half the time. The data goes round twice: once to be added up, and once "
                "to be handed out.",
            ),
            Mistake(
                _ring_of_chips,
                "The ring that crosses EFA has one member from each instance, so its `n` is "
                "`instances`. With one instance, nothing crosses at all.",
            ),
        ),
        hint="Follow one chip. How many bytes is its share? How many does a member of a ring of "
        "`instances` send, for a tensor of that size? How many bytes a second can this chip send?",
        explanation="`chips` cancels out: each chip has a smaller share to send, and a smaller "
        "share of the network to send it on. In effect an instance sends the tensor as if it were "
        "one big chip, which is why the EFA figure for a whole instance is the one to compare.",
    ),
)

QUIZ = (
    Question(
        "A large all-reduce moves from a ring of 8 chips to a ring of 16, with the same tensor and "
        "the same links. What happens to its time?",
        (
            Option(
                "It about doubles, as there are twice the steps",
                why="There are about twice the steps, but each carries a piece half the size.",
            ),
            Option(
                "It about halves, as twice the chips share the work",
                why="Each new chip brings links, but it also brings a whole tensor to be added.",
            ),
            Option(
                "It barely changes, as each chip sends about as much",
                why="Each chip sends 2 × 7/8 of the tensor before, and 2 × 15/16 after.",
                correct=True,
            ),
        ),
    ),
    Question(
        "A model does hundreds of all-reduces of a few KiB each, one after another. Which change "
        "would save the most time?",
        (
            Option(
                "A method that takes fewer steps",
                why="With so little to send, nearly all the time is the latency of each step. "
                "This is why the runtime does not use a ring for small tensors.",
                correct=True,
            ),
            Option(
                "Links with twice the bandwidth",
                why="That halves the time spent sending, which was next to nothing already.",
            ),
            Option(
                "A number format half the size",
                why="Fewer bytes shorten the sending, but every step still pays its full latency.",
            ),
        ),
    ),
    Question(
        "What does an UltraServer have that four separate trn2.48xlarge instances lack?",
        (
            Option(
                "More memory on each of its chips",
                why="The chips are the same Trainium2, and there are as many of them.",
            ),
            Option(
                "NeuronLink between its instances",
                why="Each chip gains two links, to the chips in its place in two other instances. "
                "Separate instances have only EFA between them.",
                correct=True,
            ),
            Option(
                "A direct link between any two chips",
                why="A chip has six neighbours there. The rest are still two or more hops away.",
            ),
        ),
    ),
    Question(
        "You measure a large all-reduce on a real instance, and it takes twice as long as this "
        "lesson's estimate. What can you conclude?",
        (
            Option(
                "Half of the instance's links must be down",
                why="The estimate supposes that every link is full all the time. Healthy hardware "
                "need not reach that.",
            ),
            Option(
                "AWS's figure must count both directions",
                why="The estimate already takes that reading, and one timing cannot tell it apart "
                "from other causes.",
            ),
            Option(
                "Little yet, as the estimate omits real costs",
                why="It leaves out start-up, the adding, traffic to memory and waiting for the "
                "slowest chip. Compare with `nccom-test` on another instance before you suspect "
                "a fault.",
                correct=True,
            ),
        ),
    ),
)
