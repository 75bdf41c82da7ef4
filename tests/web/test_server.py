import json
import os
import signal
import socket
import subprocess
import sys
from urllib.parse import quote, urlsplit

import psutil
import pytest
from examples import customers
from web.served import served

from zentroid.cli import main
from zentroid.web.storage import UPLOAD_LIMIT

CSV = customers().write_csv().encode()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "data").mkdir()
    (folder / "data" / "kunden.csv").write_bytes(CSV)
    with served(folder, "data/kunden.csv") as server:
        yield server


def upload(server, name, content=CSV):
    return json.loads(server.request(f"upload?name={quote(name, safe='')}", content)[1])["result"]


def test_it_listens_on_loopback_only(server):
    connections = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in connections if each.status == "LISTEN"} == {"127.0.0.1"}


def test_it_needs_the_secret_and_its_own_host_and_origin(server):
    own, change = f"http://127.0.0.1:{server.port}", json.dumps({"table": "given", "edits": []})
    assert server.request()[0].status == 200
    assert server.request(Host=f"localhost:{server.port}")[0].status == 200
    assert server.request("change", change, Origin=own)[0].status == 200
    for target in "/", "/workbench.js", "/wrong/", "/%C3%A4/":
        assert server.request(target)[0].status == 403
    assert server.request(Host="example.invalid")[0].status == 403
    for origin in "http://example.invalid", "null", "http://127.0.0.1:1":
        assert server.request("change", change, Origin=origin)[0].status == 403


@pytest.mark.skipif(os.name == "nt", reason="echo")
def test_the_browser_is_started_with_an_address_that_works_once(tmp_path):
    with served(tmp_path, browser="echo %s") as server:
        invitation = urlsplit(server.process.stdout.readline().strip()).path
        assert invitation not in server.address
        assert server.request(invitation)[0].getheader("Location") == urlsplit(server.address).path
        assert server.request(invitation)[0].status == 403


def test_the_page_may_load_nothing_from_elsewhere(server):
    policy = server.request()[0].getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy and "script-src 'self';" in policy and "frame-ancestors 'none'" in policy


def test_the_page_cannot_name_files_or_machines(server):
    assert server.request("change", json.dumps({"table": "data/kunden.csv", "edits": []}))[0].status == 404
    assert server.request("files/..%2Ferrors.txt")[0].status == 404
    for name in "previous", "scheduler", "memory":
        edits = [{"type": "option", "name": name, "value": "x"}]
        assert server.request("change", json.dumps({"table": "given", "edits": edits}))[0].status == 400


def test_too_large_an_upload_is_refused_before_its_first_byte(server):
    response, content = server.request("upload?name=large.csv", b"", Content_Length=str(UPLOAD_LIMIT + 1))
    assert response.status == 413 and "up to 1,000 MB" in json.loads(content)["error"]


@pytest.mark.parametrize("name", ["../../up.csv", "..", "", "ä" * 300 + ".csv", 'a"b\r\nX-Added: 1;.csv'])
def test_any_file_name_stays_in_the_scratch_folder_and_out_of_the_headers(server, name):
    key = upload(server, name)
    assert [path.read_bytes() for path in server.temporary.glob(f"*/{key}/*")] == [CSV]
    solution = server.ask("change", table=key, edits=[])["result"]
    response, content = server.request("files/" + server.ask("download", solution=solution, kind="model")["result"])
    assert response.getheader("X-Added") is None and json.loads(content)["groups"]
    assert response.getheader("Content-Disposition").endswith(("-model.json", '-model.json"'))


def test_the_command_names_a_given_table_as_it_was_typed(server):
    solution = server.ask("change", table="given", edits=[])["result"]
    view = server.ask("show", solution=solution, view="download")["result"]["view"]
    assert "zentroid analyse data/kunden.csv --lang en" in view


def test_a_given_table_that_is_saved_anew_is_not_mixed_with_its_earlier_version(server):
    def warns(solution):
        return "may give another result" in server.ask("show", solution=solution, view="download")["result"]["view"]

    def changed(solution, name, value):
        return server.ask("change", solution=solution, edits=[{"type": "option", "name": name, "value": value}])

    opened = server.ask("change", table="given", edits=[])["result"]
    assert not warns(opened)
    (server.temporary.parent / "data" / "kunden.csv").write_bytes(customers().head(-1).write_csv().encode())
    assert changed(opened, "na", "-99") == {
        "error": "kunden.csv has changed or gone since it was opened. Open it again."
    }
    assert warns(changed(opened, "k", "2")["result"])
    assert not warns(server.ask("change", table="given", edits=[])["result"])


@pytest.mark.skipif(os.name == "nt", reason="signals")
def test_ctrl_c_ends_it_cleanly_even_at_work(tmp_path):
    with served(tmp_path) as server:
        upload(server, "kunden.csv")  # meanwhile it warms its kernels up
        assert list(server.temporary.rglob("kunden.csv"))
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait() == 0
    assert list(server.temporary.iterdir()) == []
    assert (tmp_path / "errors.txt").read_text() == "The workbench is running at this address. Ctrl-C ends it.\n"


def test_a_missing_table_or_a_taken_port_is_explained(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert main(["explore", str(tmp_path / "absent.csv"), "--lang", "en"]) == 2
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["explore", "--port", str(taken.getsockname()[1]), "--lang", "en"]) == 2
    assert ["There is no file" in (said := capsys.readouterr().err), "cannot be used" in said] == [True, True]


def test_other_commands_do_not_load_the_server():
    code = "import sys, zentroid.cli, zentroid.api.analysis; print({'starlette', 'uvicorn'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
