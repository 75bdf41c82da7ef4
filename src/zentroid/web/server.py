"""Starts the workbench on this computer, and ends it."""

import glob
import os
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from types import FrameType

import uvicorn

from zentroid.api.compilation import compile_analyses
from zentroid.errors import InputError
from zentroid.files import scratch_folder
from zentroid.report.language import Language
from zentroid.report.workbench.words import about_stopping
from zentroid.web.guard import HOST, Guard
from zentroid.web.jobs import Jobs
from zentroid.web.routes import Routes
from zentroid.web.storage import Storage


def serve(table: str | None, port: int, language: Language, opens_browser: bool) -> None:
    """Prints the page's address, and answers until Ctrl-C."""
    if table is not None and not (Path(table).exists() or glob.glob(table, recursive=True)):  # noqa: PTH207
        raise InputError("There is no file {path}. Check the spelling.", path=table)
    with suppress(KeyboardInterrupt), _listening(port) as listener, scratch_folder() as scratch, Jobs() as jobs:
        port, secret = listener.getsockname()[1], secrets.token_urlsafe(24)
        guard = Guard(Routes(Storage(scratch, table), jobs, language).app(f"/{secret}"), port, secret)
        print(f"http://{HOST}:{port}/{secret}/", flush=True)
        print(about_stopping(language), file=sys.stderr)
        if opens_browser:
            address = f"http://{HOST}:{port}/{guard.invite()}"
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        if table is None:
            jobs.start(compile_analyses, language)  # while the user looks for a file
        _Server(guard, jobs).run([listener])


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "0–65535"
        raise InputError(
            "--port {port} cannot be used ({reason}). Choose another, or leave it out.", port=port, reason=reason
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each short answer would wait 40 ms
    return listener


class _Server(uvicorn.Server):
    def __init__(self, guard: Guard, jobs: Jobs) -> None:
        quiet = {"log_level": "error", "access_log": False}  # a log of addresses would hold the secret
        plain = {"lifespan": "off", "ws": "none", "proxy_headers": False, "timeout_graceful_shutdown": 3}
        super().__init__(uvicorn.Config(guard, **quiet, **plain))  # type: ignore[arg-type]
        self._jobs = jobs

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._jobs.cancel_all()
        super().handle_exit(sig, frame)
