"""A lesson, as its notebook sees it."""

from neuron_path.teaching import bookends, catalog


class Lesson:
    def __init__(self, entry: catalog.Entry) -> None:
        self._entry = entry

    def end(self) -> None:
        """Stop what the lesson started, and show where to go next."""
        bookends.close(self._entry)


def begin(name: str) -> Lesson:
    """Say what the lesson runs on here, and make sure that it can."""
    entry = catalog.find(name)
    bookends.open(entry)
    return Lesson(entry)
