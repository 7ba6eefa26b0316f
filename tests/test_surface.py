"""What is promised to programs: exports, commands, variables, routes and MCP tools, as a snapshot in surface.txt.

A line may be added there, and none removed or changed. `python tests/test_surface.py` adds the new ones.
"""

import asyncio
import inspect
import re
import tempfile
from importlib import import_module
from pathlib import Path

import click

import latewood
from latewood import cli
from latewood.integrations.mcp import create_server
from latewood.server.app import create_app
from latewood.server.config import ServerConfig

SNAPSHOT = Path(__file__).with_name("surface.txt")
MODULES = ("latewood", "latewood.integrations.langchain", "latewood.integrations.llamaindex")


def arguments(name, function):
    """A line for each, so that a new optional argument changes no old line."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    yield f"{name} needs ({', '.join(p.name for p in parameters if p.default is p.empty)})"
    for place, parameter in enumerate(parameters):
        by_place = f"{place}: " * (parameter.kind is parameter.POSITIONAL_OR_KEYWORD)
        is_plain = isinstance(parameter.default, str | int | float | tuple | None)
        yield f"{name}({by_place}{parameter.name}{f'={parameter.default!r}' * is_plain})"


def members(name, kind):
    """Users never construct a record, and an adapter's methods are its framework's."""
    yield f"{name}: {kind.__base__.__name__}"
    yield from (f"{name}.{field}" for field in inspect.get_annotations(kind) if field[0] != "_")
    if "__init__" in vars(kind) and kind.__module__ != "latewood.records" and kind.__name__ != "Reply":
        yield from arguments(name, kind.__init__)
    for member, value in vars(kind).items() if "integrations" not in name else ():
        if member[0] != "_" and inspect.isfunction(value):
            yield from arguments(f"{name}.{member}", value)
        elif member[0] != "_" and isinstance(value, property):
            yield f"{name}.{member}"


def exports():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))


def commands(command=cli.latewood, path="latewood", shared=()):
    flags = {flag: parameter for parameter in command.params for flag in parameter.opts + parameter.secondary_opts}
    yield path
    for flag, parameter in flags.items():
        if flag not in shared:
            variables = [parameter.envvar, *re.findall(r"\[(LATEWOOD_\w+)", getattr(parameter, "help", None) or "")]
            choices = getattr(parameter.type, "choices", ())
            yield from (" ".join(filter(None, [path, flag, more])) for more in {None, *variables, *choices})
    if isinstance(command, click.Group):
        for name, inner in command.commands.items():
            yield from commands(inner, f"{path} {name}", shared or flags)


def fields(name, schema):
    required = schema.get("required", ())
    return (f"{name}.{field}{' (always)' * (field in required)}" for field in schema.get("properties", ()))


def routes(memory):
    spec = create_app(memory, ServerConfig()).openapi()
    for path, methods in spec["paths"].items():
        for method, route in methods.items():
            sent, answered = (
                " ".join(re.findall(r"schemas/([\w-]+)", str(part)))
                for part in (route.get("requestBody"), route["responses"].get("200"))
            )
            yield f"{method.upper()} {path} [{sent}] -> [{answered}]"
            yield from (f"{method.upper()} {path}?{parameter['name']}" for parameter in route.get("parameters", ()))
    for name, schema in spec["components"]["schemas"].items():
        yield from fields(f"json {name}", schema)


def tools(memory):
    for tool in asyncio.run(create_server(memory, lambda _: "ana").list_tools()):
        yield from fields(f"mcp {tool.name}", tool.input_schema)
        yield from fields(f"mcp {tool.name} -> result", tool.output_schema or {})


def surface():
    with tempfile.TemporaryDirectory() as folder, latewood.Memory(Path(folder, "a.db"), embedder=False) as memory:
        return {*exports(), *commands(), *routes(memory), *tools(memory)}


def test_the_public_surface_is_the_promised_one():
    promised, found = set(SNAPSHOT.read_text(encoding="utf-8").splitlines()), surface()
    assert sorted(promised - found) == [], "These were released, and must keep working."
    assert sorted(found - promised) == [], "If these are meant to be public for good: python tests/test_surface.py"


if __name__ == "__main__":
    lines = {*SNAPSHOT.read_text(encoding="utf-8").splitlines(), *surface()}
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
