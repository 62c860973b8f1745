"""neuron-path setup"""

import click

from neuron_path import paths, serving, training
from neuron_path.machine import survey


@click.command()
def command() -> None:
    """Fetch every environment, program and model ahead of time."""
    for problem in survey.look().problems:
        click.echo(f"Warning: {problem.what} See `neuron-path doctor`.", err=True)
    training.prepare()
    serving.prepare()
    click.echo(f"Everything that the lessons need is in {paths.short(paths.home())}.")
