"""`neuron-path progress`: how far the learner has come."""

import itertools
import json
from dataclasses import asdict
from pathlib import Path

import click

from neuron_path import paths
from neuron_path.errors import CourseError
from neuron_path.teaching import progress, route


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table.")
@click.option(
    "--export",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write everything recorded to this file, to keep or to hand in.",
)
@click.option("--name", help="Your name, to go in the exported file.")
def command(as_json: bool, export: Path | None, name: str | None) -> None:
    """Show your progress through the lessons."""
    if name is not None and export is None:
        raise click.UsageError("--name goes in an exported file, so it needs --export FILE.")
    saved = progress.read(progress.location())
    if export:
        _export(saved, export.expanduser(), name)
    standings = route.standings(saved)
    click.echo(_json(standings) if as_json else _table(standings))
    if export:
        click.echo(f"Exported to {paths.short(export)}.", err=True)


def _export(saved: progress.Progress, target: Path, name: str | None) -> None:
    if target.resolve() == progress.location().resolve():
        raise CourseError(f"{target} is where your progress is kept. Export it to another file.")
    try:
        progress.read(target)
    except CourseError as error:
        raise CourseError(
            f"{target} exists, and is not an earlier export. Choose another name."
        ) from error
    saved.learner = (name or "").strip() or saved.learner
    progress.write(saved, target)


def _json(standings: list[route.Standing]) -> str:
    following = route.continue_at(standings)
    lessons = [
        {
            "name": one.entry.name,
            "title": one.entry.title,
            "level": one.entry.level,
            "minutes": one.entry.minutes,
            "state": one.state,
            "exercises": one.exercises and asdict(one.exercises),
            "questions": one.questions and asdict(one.questions),
        }
        for one in standings
    ]
    return json.dumps(
        {"continue": following and following.entry.name, "lessons": lessons}, indent=2
    )


def _table(standings: list[route.Standing]) -> str:
    width = max(len(one.entry.title) for one in standings) + 2

    def row(lesson: str, state: str, exercises: object, quiz: object) -> str:
        return f"{lesson:<{width}}  {state:<11}  {exercises!s:<9}  {quiz}".rstrip()

    lines = [row("", "State", "Exercises", "Quiz")]
    for level, own in itertools.groupby(standings, lambda one: one.entry.level):
        lines.append(click.style(level, bold=True))
        lines += [
            row(f"  {one.entry.title}", one.state, one.exercises or "", one.questions or "")
            for one in own
        ]
    done = sum(one.state == "done" for one in standings)
    lines += ["", f"{done} of {len(standings)} lessons done."]
    if following := route.continue_at(standings):
        lines.append(f"Continue here: {following.entry.path}")
    return "\n".join(lines)
