import pytest

from tools import ensure_browser


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Adds a shell script to an otherwise empty PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(ensure_browser, "OWN", tmp_path / "own")
    monkeypatch.setattr(ensure_browser.sys, "executable", str(tmp_path / "python"))

    def add(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
        return str(tmp_path / name)

    return add


def test_a_browser_that_does_not_start_is_passed_over(programs):
    programs("chromium-browser", "exit 1")
    working = programs("google-chrome", "exit 0")
    assert ensure_browser.ensure() == working


def test_root_installs_with_apt(programs, tmp_path, monkeypatch):
    monkeypatch.setattr(ensure_browser.os, "geteuid", lambda: 0)
    packaged = programs("packaged", "exit 0")
    programs("apt-get", f'[ "$1" = update ] || /bin/cp {packaged} {tmp_path}/chromium')
    assert ensure_browser.ensure() == str(tmp_path / "chromium")


def test_when_every_way_fails_it_says_what_to_do(programs, monkeypatch, capfd):
    monkeypatch.setattr(ensure_browser.os, "geteuid", lambda: 1000)
    programs("python", "exit 1")
    with pytest.raises(SystemExit, match="package manager"):
        ensure_browser.ensure()
    assert capfd.readouterr().err.count("That did not work") == 2
