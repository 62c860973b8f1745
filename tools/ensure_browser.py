"""Finds or installs a Chromium for the browser tests, and prints its path.

Run it with the Python of `.venv`. Without root it installs nothing outside that folder.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

OWN = Path(sys.prefix) / "chromium"
ADVICE = (
    "The browser tests need Chromium, and it could not be installed. Install it with your package "
    "manager, so that `chromium` is on PATH. To go without: .venv/bin/pytest -m 'not browser'"
)


def find() -> str | None:
    """A Chromium that starts. On Ubuntu, `chromium-browser` can be a stub that asks for a snap."""
    names = ("chromium", "chromium-browser", "google-chrome")
    downloaded = sorted(OWN.glob("playwright/chromium*/*/*"))
    candidates = [
        *map(shutil.which, names),
        OWN / "chromium",
        *(path for path in downloaded if path.name in ("chrome-headless-shell", "headless_shell")),
    ]
    return next((str(path) for path in candidates if path and _starts(path)), None)


def install_as_root() -> None:
    _run("apt-get", "update")
    _run("apt-get", "install", "--yes", "--no-install-recommends", "chromium")


def download_with_playwright() -> None:
    command = (sys.executable, "-m", "playwright", "install", "--only-shell", "chromium")
    _run(*command, PLAYWRIGHT_BROWSERS_PATH=str(OWN / "playwright"))


def unpack_debian_packages() -> None:
    """Fetch Chromium and the libraries that this machine lacks, with apt's state kept apart."""
    root = OWN / "root"
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for folder in ("lists/partial", "cache/archives/partial"):
            Path(scratch, folder).mkdir(parents=True)
        apt = ("apt-get", f"-oDir::State::Lists={scratch}/lists", f"-oDir::Cache={scratch}/cache")
        _run(*apt, "update")
        plan = _run(*apt, "install", "--simulate", "--no-install-recommends", "chromium", read=True)
        missing = {line.split()[1] for line in plan.splitlines() if line.startswith("Inst ")}
        wanted = sorted(missing | {"chromium", "chromium-common", "fonts-dejavu-core"})
        _run(*apt, "download", *wanted, cwd=scratch)
        for package in Path(scratch).glob("*.deb"):
            _run("dpkg", "-x", str(package), str(root))

    libraries = sorted({str(path.parent) for path in root.glob("**/lib*.so*")})
    fonts = OWN / "fonts.conf"
    fonts.write_text(
        '<fontconfig><dir prefix="relative">root/usr/share/fonts</dir>'
        '<cachedir prefix="xdg">fontconfig</cachedir></fontconfig>\n',
        encoding="utf-8",
    )
    launcher = OWN / "chromium"
    launcher.write_text(
        "#!/bin/sh\n"
        f"export LD_LIBRARY_PATH={shlex.quote(':'.join(libraries))}\n"
        f"export FONTCONFIG_FILE={shlex.quote(str(fonts))}\n"
        f'exec {shlex.quote(str(root / "usr/lib/chromium/chromium"))} "$@"\n',
        encoding="utf-8",
    )
    launcher.chmod(0o755)


def ensure() -> str:
    ways = [download_with_playwright, unpack_debian_packages]
    if os.geteuid() == 0:
        ways.insert(0, install_as_root)
    for way in ways:
        if found := find():
            return found
        print(f"No Chromium yet. Trying to {way.__name__.replace('_', ' ')}.", file=sys.stderr)
        try:
            way()
        except (OSError, subprocess.SubprocessError) as error:
            print(f"That did not work: {error}", file=sys.stderr)
    return find() or sys.exit(ADVICE)


def _starts(program: str | Path) -> bool:
    try:
        done = subprocess.run([program, "--version"], capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0


def _run(*command: str, cwd: str | None = None, read: bool = False, **variables: str) -> str:
    """Run a command. Its output is returned if `read`, and otherwise shown on standard error."""
    return subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, "DEBIAN_FRONTEND": "noninteractive", **variables},
        stdout=subprocess.PIPE if read else sys.stderr,
        text=True,
        check=True,
        timeout=900,
    ).stdout


if __name__ == "__main__":
    print(ensure())
