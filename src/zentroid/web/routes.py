"""What the page can ask of the server."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route

from zentroid.errors import InputError
from zentroid.report.language import Language
from zentroid.report.page import stylesheet
from zentroid.report.workbench.words import LANGUAGES, words
from zentroid.web import downloads
from zentroid.web.edits import Edit
from zentroid.web.jobs import Jobs
from zentroid.web.solutions import Solution, Solutions
from zentroid.web.storage import UPLOAD_LIMIT, Storage
from zentroid.web.views import Look, Views, shell

Item = TypeVar("Item")

_STATIC = Path(__file__).with_name("static")
_MOST_ASKED = 10_000_000  # bytes of a request that is no upload
_TELL_EVERY = 0.1  # seconds


class Change(msgspec.Struct):
    """Edits to a solution, or to the defaults of a table that is opened."""

    edits: list[Edit]
    solution: str | None = None
    table: str | None = None
    earlier: list[str] = msgspec.field(default_factory=list)  # the solutions before it in the tab's history


class Dot(msgspec.Struct):
    solution: str
    place: int


class Download(msgspec.Struct):
    solution: str
    kind: downloads.Kind
    new_rows: str | None = None  # a table whose rows are wanted instead of the solution's own


class Routes:
    """Requests for work are answered by lines of JSON: any number of {"doing"}, and then {"result"} or {"error"}."""

    def __init__(self, storage: Storage, jobs: Jobs, language: Language) -> None:
        self._storage, self._jobs, self._default_language, self._solutions = storage, jobs, language, Solutions()

    def app(self, prefix: str) -> Starlette:
        posted: list[Callable[[Request], Awaitable[Response]]]
        posted = [self.upload, self.change, self.show, self.dot, self.download]
        routes = [Route("/", self.page), Route("/workbench.css", self.styles), Route("/{name}.js", self.script)]
        routes += [Route("/files/{key}", self.file), *(Route(f"/{p.__name__}", p, methods=["POST"]) for p in posted)]
        left = {ClientDisconnect: lambda request, error: Response(status_code=400)}
        return Starlette(routes=[Mount(prefix, routes=routes)], exception_handlers=left)

    async def page(self, request: Request) -> Response:
        return HTMLResponse(shell(self._language(request), "given" in self._storage.tables))

    async def styles(self, request: Request) -> Response:
        return Response(stylesheet() + (_STATIC / "workbench.css").read_text("utf-8"), media_type="text/css")

    async def script(self, request: Request) -> Response:
        scripts = {path.stem: path for path in _STATIC.glob("*.js")}
        return FileResponse(_known(scripts, request.path_params["name"]), media_type="text/javascript")

    async def file(self, request: Request) -> Response:
        path = _known(self._storage.downloads, request.path_params["key"])
        return FileResponse(path, filename=path.name, media_type="application/octet-stream")

    async def upload(self, request: Request) -> Response:
        language = self._language(request)
        if _length(request) > UPLOAD_LIMIT:
            return JSONResponse({"error": words(language, UPLOAD_LIMIT)["too_large"]}, 413)
        try:
            key = await self._storage.receive(request.query_params.get("name", ""), request.stream())
        except InputError as error:
            return JSONResponse({"error": language.error(error)})
        return JSONResponse({"result": key})

    async def change(self, request: Request) -> Response:
        asked, language = await _asked(request, Change), self._language(request)
        start = self._solution(asked.solution) if asked.table is None else _known(self._storage.tables, asked.table)
        earlier = [_known(self._solutions.by_key, key) for key in asked.earlier]
        return self._work(lambda: self._solutions.derive(start, asked.edits, language.code, earlier), language)

    async def show(self, request: Request) -> Response:
        look, language = await _asked(request, Look), self._language(request)
        for key in look.solution, *look.pins, *filter(None, [look.before]):
            self._solution(key)
        if look.new_rows is not None:
            self._storage.touch(_known(self._storage.tables, look.new_rows))
        return self._work(Views(self._solutions, self._storage, look, language).regions, language)

    async def dot(self, request: Request) -> Response:
        asked, language = await _asked(request, Dot), self._language(request)
        self._solution(asked.solution)
        views = Views(self._solutions, self._storage, Look(asked.solution), language)
        return self._work(lambda: views.dot(asked.place), language)

    async def download(self, request: Request) -> Response:
        asked, language = await _asked(request, Download), self._language(request)
        solution = self._solution(asked.solution)
        new_rows = None if asked.new_rows is None else _known(self._storage.tables, asked.new_rows)

        def write(folder: Path) -> Path:
            analysis = self._solutions.analysis(solution, language.code)
            if new_rows is not None:
                return downloads.assign(analysis, new_rows, folder).path
            return downloads.write(analysis, asked.kind, folder)

        return self._work(lambda: self._storage.offer(write), language)

    def _solution(self, key: str | None) -> Solution:
        solution = _known(self._solutions.by_key, key)
        self._storage.touch(solution.table.file)
        return solution

    def _language(self, request: Request) -> Language:
        code = request.query_params.get("lang")
        return Language(code) if code in LANGUAGES else self._default_language

    def _work(self, work: Callable[[], Any], language: Language) -> Response:
        return StreamingResponse(self._lines(work, language), media_type="application/x-ndjson")

    async def _lines(self, work: Callable[[], Any], language: Language) -> AsyncIterator[bytes]:
        """The page cancels work by dropping its request, which ends this generator."""
        job = self._jobs.start(work, language)
        try:
            outcome = asyncio.wrap_future(job.outcome)
            while not (await asyncio.wait([outcome], timeout=_TELL_EVERY))[0]:
                if job.is_cancelled:
                    return
                yield _line({"doing": job.doing})
            answer = outcome.result()
            yield _line({"error": self._storage.without_folders(answer["error"])} if "error" in answer else answer)
        finally:
            job.is_cancelled = True


def _line(content: dict[str, Any]) -> bytes:
    return msgspec.json.encode(content, enc_hook=str) + b"\n"


def _known(items: Mapping[str, Item], key: str | None) -> Item:
    if key is None or key not in items:
        raise HTTPException(404)
    return items[key]


def _length(request: Request) -> int:
    """The server reads no more than this, so a body that is too long can be refused before its first byte."""
    if "content-length" not in request.headers or "transfer-encoding" in request.headers:
        raise HTTPException(411)
    return int(request.headers["content-length"])


async def _asked(request: Request, kind: type[Item]) -> Item:
    if _length(request) > _MOST_ASKED:
        raise HTTPException(413)
    try:
        return msgspec.json.decode(await request.body(), type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise HTTPException(400, str(error)) from None
