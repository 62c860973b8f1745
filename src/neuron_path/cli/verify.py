"""neuron-path verify"""

import json
import re
from pathlib import Path

import click

from neuron_path import paths
from neuron_path.machine import survey
from neuron_path.teaching import verify


@click.command()
@click.argument("lessons", metavar="[LESSON]...", nargs=-1)
@click.option(
    "--record",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the record. Default: verify/DATE.json in the course's folder.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the record.")
def command(lessons: tuple[str, ...], path: Path | None, as_json: bool) -> None:
    """Run lessons under nbval, and write a dated record. A LESSON is a number, name or path."""
    (path.parent if path else paths.home() / "verify").mkdir(parents=True, exist_ok=True)
    machine = survey.look()
    results = []
    for result, failure in verify.run(lessons, machine):
        results.append(result)
        where = f" on {result.backend}" if result.backend else ""
        click.echo(f"{result.lesson} {result.result}{where} in {result.seconds} s", err=as_json)
        if failure:
            click.echo(failure, err=True)

    record = verify.record(results, machine)
    path = path or paths.home() / "verify" / f"{re.sub('[:+]', '', record['date'][:19])}Z.json"
    text = json.dumps(record, indent=2)
    path.write_text(text + "\n", encoding="utf-8")
    failed = sum(result.result == "failed" for result in results)
    click.echo(f"The record is in {paths.short(path)}", err=as_json)
    click.echo(text if as_json else f"{len(results) - failed} passed, {failed} failed")
    raise SystemExit(1 if failed else 0)
