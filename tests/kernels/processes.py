"""Fresh interpreters, which may compile for another processor or into another cache."""

import os
import subprocess
import sys
import textwrap


def python(code, **environment):
    """The words that the code prints."""
    environment = os.environ | {name: str(value) for name, value in environment.items()}
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()
