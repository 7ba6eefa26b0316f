"""The manual's examples run, its commands exist, and its links lead somewhere."""

import ast
import asyncio
import inspect
import os
import re
import shlex
import zipfile
from pathlib import Path

import pytest
from scripted import Server

from latewood.cli import latewood, main

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]
OLLAMA = "http://localhost:11434/v1"
# The others wait for a person, a server or a large file. Their own tests run them.
SELF_CONTAINED = ("add", "recall", "facts", "import", "export", "backup", "feedback")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def command_lines(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("latewood ")]


def pages(having):
    return pytest.mark.parametrize("page", list(filter(having, PAGES)), ids=lambda page: page.name)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(("LANGCHAIN_", "LANGSMITH_", "LATEWOOD_LLM"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("LATEWOOD_STORE", "memory.db")


def readers_own(block, url):
    """What an example leaves for the reader to bring."""
    if "integrations.langchain" in block:
        from langchain_openai import ChatOpenAI

        return {"model": ChatOpenAI(model="scripted", base_url=url, api_key="unused")}
    if "integrations.llamaindex" in block:
        from llama_index.core.agent.workflow import FunctionAgent
        from llama_index.core.llms.mock import MockFunctionCallingLLM

        return {"agent": FunctionAgent(llm=MockFunctionCallingLLM())}
    return {}


@pages(lambda page: blocks(page, "python"))
def test_the_python_examples_run_and_print_what_they_say(page, scratch, capsys):
    names, text = {}, page.read_text(encoding="utf-8")
    with Server() as server:
        for block in blocks(page, "python"):
            names |= readers_own(block, server.url)
            code = compile(block.replace(OLLAMA, server.url), page.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            if inspect.iscoroutine(running := eval(code, names)):
                asyncio.run(running)
            printed = capsys.readouterr().out
            for promised in re.findall(r"print\(.*\)  # (\w+)", block):
                assert promised in printed
            if shown := re.search(re.escape(block) + r"```\n\n```text\n(.*?)```", text, re.DOTALL):
                assert printed == shown[1]
        if "memory" in names:
            names["memory"].close()


@pages(command_lines)
def test_the_commands_exist_and_the_self_contained_ones_run(page, scratch):
    with zipfile.ZipFile("chatgpt-export.zip", "w") as export:
        export.write(ROOT / "tests/transfer/importers/samples/chatgpt.json", "conversations.json")
    assert main(["add", "Hello."]) == 0
    for words in command_lines(page):
        command = latewood
        for word in words:
            command = getattr(command, "commands", {}).get(word, command)
        known = {flag for parameter in command.params for flag in parameter.opts + parameter.secondary_opts}
        assert command is not latewood and {word for word in words if word.startswith("--")} <= known, words
        if words[0] in SELF_CONTAINED and not any("://" in word for word in words):
            assert main(words) == 0, words


@pages(bool)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], path


@pages(lambda page: page.name in ("architecture.md", "papers.md"))
def test_every_file_and_folder_that_is_named_exists(page):
    for path in re.findall(r"`([\w/]+(?:\.py|/))`", page.read_text(encoding="utf-8")):
        assert (ROOT / path).exists() or any((ROOT / "src/latewood").rglob(path.rstrip("/"))), path


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_the_readme_lists_every_page(readme):
    text = (ROOT / readme).read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in text] == []
