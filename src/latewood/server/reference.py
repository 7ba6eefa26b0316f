"""The page at /docs: the OpenAPI spec as plain HTML, with no script and nothing fetched from elsewhere."""

import json
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import HTMLResponse

router = APIRouter()

Schema = dict[str, Any]

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Latewood API</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h3 { margin: 2rem 0 0; padding-top: 1rem; border-top: 1px solid #8884; font-family: ui-monospace, monospace }
td { padding: .1rem 1.5rem .1rem 0; vertical-align: top }
</style><h1>Latewood API</h1>
<p>Send a key as <code>Authorization: Bearer KEY</code>. Every error is an <a href="#ErrorResponse">ErrorResponse</a>.
Fields in bold are required. For tools, there is the <a href="openapi.json">OpenAPI spec</a>.</p>"""


@router.get("/docs", include_in_schema=False)
def docs(request: Request) -> HTMLResponse:
    return HTMLResponse("\n".join(_page(request.app.openapi())), headers={"Content-Security-Policy": _POLICY})


def _page(spec: Schema) -> Iterator[str]:
    yield f"{_HEAD}<h2>Routes</h2>"
    for path, operations in spec["paths"].items():
        for method, operation in operations.items():
            yield f"<h3>{method.upper()} {escape(path)}</h3><p>{_prose(operation)}</p>"
            yield _table((p["name"], p["schema"], p["required"]) for p in operation.get("parameters", ()))
            yield _content("Takes", operation.get("requestBody", {}))
            yield _content("Gives", operation["responses"].get("200", {}))
    yield "<h2>Shapes</h2>"
    for name, shape in spec["components"]["schemas"].items():
        yield f'<h3 id="{escape(name)}">{escape(name)}</h3><p>{_prose(shape)}</p>'
        yield _table(
            (key, inner, key in shape.get("required", ())) for key, inner in shape.get("properties", {}).items()
        )


def _content(verb: str, body: Schema) -> str:
    forms = [
        _type(form.get("schema", {})) if media_type == "application/json" else escape(media_type)
        for media_type, form in body.get("content", {}).items()
    ]
    return f"<p>{verb} {' or '.join(forms)}.</p>" if forms else ""


def _table(fields: Iterable[tuple[str, Schema, bool]]) -> str:
    rows = []
    for name, schema, required in fields:
        label = f"<b>{escape(name)}</b>" if required else escape(name)
        default = f" = {escape(json.dumps(schema['default']))}" if "default" in schema else ""
        notes = " ".join(map(_prose, (schema, *schema.get("anyOf", ()))))
        rows.append(f"<tr><td><code>{label}</code><td>{_type(schema)}{default}<td>{notes}")
    return f"<table>{''.join(rows)}</table>"


def _type(schema: Schema) -> str:
    if name := escape(schema.get("$ref", "").rpartition("/")[2]):
        return f'<a href="#{name}">{name}</a>'
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(map(_type, choices))
    if "enum" in schema:
        return escape(" | ".join(map(json.dumps, schema["enum"])))
    if "items" in schema:
        return f"[{_type(schema['items'])}]"
    return escape(str(schema.get("format", schema.get("type", "any"))))


def _prose(described: Schema) -> str:
    parts = escape(described.get("description", "")).split("`")
    return "".join(f"<code>{part}</code>" if number % 2 else part for number, part in enumerate(parts))
