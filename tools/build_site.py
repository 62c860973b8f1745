"""Build the site, with warnings as errors. `--light` executes only lessons that need no stack."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from neuron_path.teaching import catalog

ROOT = Path(__file__).resolve().parents[1]


def what_outputs_depend_on():
    """Jupyter Book's cache watches a notebook's code cells, but not what those import or run."""
    digest = hashlib.sha256()
    for folder in ("src", "notebooks", "requirements"):
        for path in sorted((ROOT / folder).rglob("*")):
            made_by_a_run = {"output", "__pycache__"} & set(path.relative_to(ROOT).parts)
            if path.is_file() and path.suffix not in (".ipynb", ".svg") and not made_by_a_run:
                digest.update(path.read_bytes())
    return digest.hexdigest()


def main():
    light = "--light" in sys.argv
    output = ROOT / "_build" / "light" if light else ROOT
    build = output / "_build"
    stamp, sources = build / "sources.sha256", what_outputs_depend_on()
    if not stamp.exists() or stamp.read_text() != sources:
        for stale in (".jupyter_cache", ".doctrees", "html"):
            shutil.rmtree(build / stale, ignore_errors=True)
    build.mkdir(parents=True, exist_ok=True)
    stamp.write_text(sources)

    config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
    if light:
        heavy = [entry.path.name for entry in catalog.lessons() if entry.needs != "nothing"]
        config["execute"]["exclude_patterns"] = heavy
    with tempfile.TemporaryDirectory() as scratch:
        settings = Path(scratch, "_config.yml")
        settings.write_text(yaml.safe_dump(config))
        command = [Path(sys.executable).with_name("jupyter-book"), "build", ROOT]
        options = [
            "--warningiserror",
            "--keep-going",
            "--config",
            settings,
            "--path-output",
            output,
        ]
        env = {**os.environ, "NEURON_PATH_PROGRESS": f"{scratch}/progress.json"}
        if code := subprocess.run([*command, *options], env=env).returncode:
            # Sphinx warns only about pages that it reads, so a second try would otherwise pass.
            shutil.rmtree(build / ".doctrees", ignore_errors=True)
        return code


if __name__ == "__main__":
    sys.exit(main())
