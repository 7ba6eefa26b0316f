"""The web page's files, and `latewood demo --web`."""

import re
import signal
import subprocess
import sys
from importlib.resources import files

import httpx2
import pytest
from serving import serving

from latewood.cli import main

pytestmark = pytest.mark.sqlite_only


def test_the_files_are_public_under_a_strict_policy_and_nothing_else_is(memory):
    with serving(memory) as server:
        server.key()
        client = server.client()
        for path in ("/", *(f"/web/{file.name}" for file in files("latewood.server").joinpath("web").iterdir())):
            policy = client.get(path).raise_for_status().headers["content-security-policy"]
            assert "default-src 'none'" in policy and "trusted-types 'none'" in policy and "unsafe" not in policy
        script = client.get("/web/main.js")
        assert script.headers["content-type"] == "text/javascript; charset=utf-8"
        assert client.get("/web/main.js", headers={"If-None-Match": script.headers["etag"]}).status_code == 304
        for path in ("/web/page.py", "/web/..%2Fpage.py", "/web/..%2Fapi%2Fstatus"):
            assert client.get(path).json()["error"]["code"] == "not_found"


def test_every_string_that_the_scripts_name_is_in_the_table():
    sources = {f.name: f.read_text(encoding="utf-8") for f in files("latewood.server").joinpath("web").iterdir()}
    named = {key for source in sources.values() for key in re.findall(r'\bt\("([\w.]+)"', source)}
    assert len(named) > 50 and named <= set(re.findall(r'^  "(.+?)":', sources["en.js"], re.MULTILINE))


def test_the_demo_names_a_missing_extra(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "latewood.server.running", raising=False)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert main(["demo", "--web"]) == 1
    assert "latewood[server]" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_the_demo_opens_a_browser_on_its_history_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER", "echo")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-m", "latewood", "demo", "--web", "--embedder", "none"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = httpx2.URL(process.stdout.readline().strip())
            with httpx2.Client(trust_env=False, timeout=60) as client:
                assert "<title>Latewood" in client.get(url).text
                assert "Edinburgh" in client.get(url.copy_with(path="/api/facts")).text
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0 and list(tmp_path.glob("latewood-*")) == []
