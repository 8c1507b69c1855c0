"""The OpenAPI description as a page that loads nothing from outside."""

import json
import re
from typing import Any

from markupsafe import Markup, escape

from avtts.pages import render_page

Schema = dict[str, Any]


def reference_page(openapi: Schema) -> str:
    def named(schema: Schema) -> Schema:
        if "$ref" not in schema:
            return schema
        return openapi["components"]["schemas"][schema["$ref"].rpartition("/")[2]]

    def kind(schema: Schema) -> str:
        schema = named(schema)
        if "anyOf" in schema:
            return " or ".join(map(kind, schema["anyOf"]))
        if "properties" in schema:
            return f"{{{', '.join(schema['properties'])}}}"
        if "items" in schema:
            return f"list of {kind(schema['items'])}"
        if "minimum" in schema:
            return f"{schema['minimum']:g} to {schema['maximum']:g}"
        return ", ".join(schema.get("enum", [schema.get("type", "")]))

    def json_of(message: Schema) -> Schema:
        return message.get("content", {}).get("application/json", {}).get("schema", {})

    def entry(method: str, path: str, operation: Schema) -> Schema:
        fields = named(json_of(operation.get("requestBody", {}))).get("properties", {})
        return {
            "tag": operation["tags"][0],
            "call": f"{method.upper()} {path}",
            "description": _prose(operation),
            "fields": [
                (name, kind(f), json.dumps(f["default"]) if "default" in f else "", _prose(f))
                for name, f in fields.items()
            ],
            "responses": [
                (status, _prose(response), kind(json_of(response)))
                for status, response in sorted(operation["responses"].items())
            ],
        }

    entries = [
        entry(method, path, operation)
        for path, operations in openapi["paths"].items()
        for method, operation in operations.items()
    ]
    return render_page("serve_reference.html", entries=entries)


def _prose(part: Schema) -> Markup:
    escaped = str(escape(part.get("description", "")))
    return Markup(re.sub("`(.+?)`", r"<code>\1</code>", escaped))
