"""The workbench as a user starts it, on a free port of this machine."""

import http.client
import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit


@dataclass
class Server:
    process: subprocess.Popen
    address: str
    temporary: Path  # the folder for its temporary files

    @property
    def port(self):
        return urlsplit(self.address).port

    def request(self, target="", body=None, **headers):
        """The response and its content. A target is below the secret unless it starts with a slash."""
        path = target if target.startswith("/") else urlsplit(self.address).path + target
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request("GET" if body is None else "POST", path, body, named)
            response = connection.getresponse()
            return response, response.read()

    def ask(self, target, **question):
        """The last line of the answer."""
        return json.loads(self.request(target, json.dumps(question))[1].splitlines()[-1])


@contextmanager
def served(folder, *arguments, browser=None):
    """`browser` is a command to stand in for the user's, with %s for the address."""
    (temporary := folder / "temporary").mkdir()
    command = [sys.executable, "-m", "zentroid", "explore", "--lang", "en", *map(str, arguments)]
    command += [] if browser else ["--no-browser"]
    environment = os.environ | {"TMPDIR": str(temporary), "BROWSER": browser or ""}
    with (folder / "errors.txt").open("w") as errors:
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True, cwd=folder, env=environment
        )
    with process:
        try:
            yield Server(process, process.stdout.readline().strip(), temporary)
        finally:
            process.terminate()
    assert "Traceback" not in (folder / "errors.txt").read_text()
