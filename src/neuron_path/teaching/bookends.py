"""How every lesson opens and closes."""

from IPython.display import display

from neuron_path.teaching.catalog import Entry
from neuron_path.teaching.markup import card


def open(entry: Entry) -> None:
    display(card(f"{entry.minutes} minutes."))


def close(entry: Entry) -> None:
    display(card("Done."))
