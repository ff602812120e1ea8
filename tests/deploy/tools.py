"""Runs kubectl and Docker Compose, which `make test-tools` installs."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
BIN = ROOT / ".tools/deploy/bin"


def output_of(*command, cwd=ROOT, env=None):
    """Runs a command with no variables but `env`, and returns what it printed."""
    path = {"PATH": f"{BIN}:/usr/bin:/bin"}
    assert BIN.exists(), "Run these tests with `make test-tools`."
    done = subprocess.run(command, cwd=cwd, env=path | (env or {}), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
