"""The OpenAPI description as a page that loads nothing from outside."""

import json
import re
from collections.abc import Collection
from typing import Any

from markupsafe import Markup, escape

from avtts.pages import render_page

Schema = dict[str, Any]

_EXAMPLES = {
    "/api/speech": """--json '{"text": "Hello there."}' -o hello.mp4""",
    "/api/marks": """--json '{"text": "Hello there."}'""",
    "/api/subtitles": """--json '{"text": "Hello there.", "format": "srt"}' -o hello.srt""",
    "/api/transcript": """--json '{"text": "Hello there."}'""",
    "/api/voices": "",
    "/api/faces": "--data-binary @me.jpg -H 'Content-Type: image/jpeg'",
    "/api/present": "-F deck=@lesson.pptx -o lesson.mp4",
    "/v1/audio/speech": """--json '{"input": "Hello there.", "voice": "default"}' -o hello.mp3""",
    "/v1/audio/voices": "",
    "/health": "",
}
"""What follows the address in a curl command."""


def with_bearer(openapi: Schema) -> Schema:
    """Say that there may be a token, which the guard checks before the application is called."""
    bearer = {"type": "http", "scheme": "bearer", "description": "If the server printed a token."}
    components = openapi["components"] | {"securitySchemes": {"token": bearer}}
    return openapi | {"components": components, "security": [{"token": []}, {}]}


def reference_page(openapi: Schema, base: str) -> str:
    """Its examples call the server at `base`."""

    def named(schema: Schema) -> Schema:
        if "$ref" not in schema:
            return schema
        return openapi["components"]["schemas"][schema["$ref"].rpartition("/")[2]]

    def kind(schema: Schema) -> str:
        schema = named(schema)
        if "anyOf" in schema:
            return " or ".join(kind(each) for each in schema["anyOf"] if each.get("type") != "null")
        if "properties" in schema:
            return f"{{{', '.join(schema['properties'])}}}"
        if "items" in schema:
            return f"list of {kind(schema['items'])}"
        if "prefixItems" in schema:
            return f"[{', '.join(each['type'] for each in schema['prefixItems'])}]"
        if "maximum" in schema:
            return f"{schema['minimum']:g} to {schema['maximum']:g}"
        return ", ".join(schema.get("enum", [schema.get("const") or schema.get("type", "")]))

    def json_of(message: Schema) -> Schema:
        return message.get("content", {}).get("application/json", {}).get("schema", {})

    def described(
        fields: Schema, required: Collection[str] = ()
    ) -> list[tuple[str, str, str, Markup]]:
        return [
            (name, kind(f), "" if name in required else json.dumps(f.get("default")), _prose(f))
            for name, f in fields.items()
        ]

    shared = openapi["components"]["schemas"]["TextRequest"]["properties"]
    options = {name: field for name, field in shared.items() if name != "text"}

    def entry(method: str, path: str, operation: Schema) -> Schema:
        body = named(json_of(operation.get("requestBody", {})))
        fields = body.get("properties", {})
        if has_options := options.keys() <= fields.keys():
            fields = {name: field for name, field in fields.items() if name not in options}
        return {
            "tag": operation["tags"][0],
            "call": f"{method.upper()} {path}",
            "description": _prose(operation),
            "example": path in _EXAMPLES and f"curl {base}{path} {_EXAMPLES[path]}",
            "has_options": has_options,
            "fields": described(fields, body.get("required", ())),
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
    return render_page(
        "serve_reference.html", entries=entries, options=described(options), base=base
    )


def _prose(part: Schema) -> Markup:
    escaped = str(escape(part.get("description", "")))
    return Markup(re.sub("`(.+?)`", r"<code>\1</code>", escaped))
