"""The OpenAPI spec: its names, and that requests generated from it get no 500, and answers that it allows."""

import subprocess
import sys

import pytest
from serving import serving

pytestmark = pytest.mark.sqlite_only

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_a_generated_client_gets_plain_names_and_sends_its_key(memory):
    with serving(memory) as server:
        paths = server.app.openapi()["paths"]
    for path, operation in ((key, value) for key in paths for value in paths[key].values()):
        name = operation["operationId"].removeprefix("stream_")
        assert not name.endswith(("_get", "_post")) and ("security" in operation) != (path in ("/health", "/ready"))
        if "$ref" in (body := str(operation.get("requestBody"))):
            assert f"/{name.title().replace('_', '')}Request'" in body


def test_schemathesis_finds_no_fault(memory, tmp_path):
    memory.add("I live in Lisbon.", user="default", at="2024-03-12")
    memory.consolidate()
    with serving(memory) as server:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "--checks", CHECKS]
        options = ["--seed", "1", "--max-examples", "5", "--phases", "fuzzing", "--include-path-regex", "^/api/"]
        options += ["--suppress-health-check", "all"]
        result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0 and "passed" in result.stdout, result.stdout + result.stderr
