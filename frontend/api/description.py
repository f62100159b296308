"""The API's OpenAPI description, and a page that shows it."""

from collections.abc import Mapping
from typing import Any

import msgspec
from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from care.doors.openings import EXCUSES_FOR, MOST_A_MINUTE
from frontend.api.endpoints import ENDPOINTS, Endpoint
from frontend.api.shapes import Opening

ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}
REFUSALS = {"401": ("A bad token.", ERROR), "403": ("A token of the other kind.", ERROR)}


def openapi() -> dict[str, Any]:
    shapes = [*(endpoint.shape for endpoint in ENDPOINTS.values()), Opening]
    (*references, opening), schemas = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    reading = {
        f"/api/v1/{name}/": {"get": _reading(endpoint, reference)}
        for (name, endpoint), reference in zip(ENDPOINTS.items(), references, strict=True)
    }
    bearer = {"type": "http", "scheme": "bearer"}
    return {
        "openapi": "3.1.0",
        "info": {"title": "reidweb", "version": "1"},
        "security": [{"token": []}],
        "paths": {**reading, "/api/v1/openings/": {"post": _reporting(opening)}},
        "components": {"schemas": schemas, "securitySchemes": {"token": bearer, "keypad": bearer}},
    }


def _reading(endpoint: Endpoint, schema: dict[str, Any]) -> dict[str, Any]:
    return {
        "operationId": endpoint.answer.__name__,
        "summary": endpoint.answer.__doc__,
        "parameters": [
            {"name": name, "in": "query", "schema": _schema(field)} for name, field in endpoint.form.base_fields.items()
        ],
        "responses": _responses({"200": ("The answer.", schema), "400": ("A bad parameter.", ERROR), **REFUSALS}),
    }


def _reporting(schema: dict[str, Any]) -> dict[str, Any]:
    too_often = f"More than {MOST_A_MINUTE} in a minute.", ERROR
    return {
        "operationId": "report_opening",
        "summary": "A keypad or a fob has opened its token's door. It needs no body, and excuses one person for "
        f"{EXCUSES_FOR.seconds} s. A token may report {MOST_A_MINUTE} a minute.",
        "security": [{"keypad": []}],
        "parameters": [],
        "responses": _responses({"201": ("It is recorded.", schema), **REFUSALS, "429": too_often}),
    }


def _responses(responses: Mapping[str, tuple[str, object]]) -> dict[str, Any]:
    return {
        status: {"description": words, "content": {"application/json": {"schema": body}}}
        for status, (words, body) in responses.items()
    }


def _schema(field: Any) -> dict[str, Any]:
    if isinstance(field, forms.ModelChoiceField | forms.IntegerField):
        return {"type": "integer"}
    if isinstance(field, forms.DateTimeField):
        return {"type": "string", "format": "date-time"}
    if hasattr(field, "choices"):
        return {"type": "string", "enum": [value for value, _ in field.choices if value]}
    return {"type": "boolean" if isinstance(field, forms.BooleanField) else "string"}


def openapi_json(request: HttpRequest) -> HttpResponse:
    return JsonResponse(openapi())


def openapi_page(request: HttpRequest) -> HttpResponse:
    description = openapi()
    shapes = {
        name: (schema.get("description", ""), {field: _in_words(kind) for field, kind in schema["properties"].items()})
        for name, schema in description["components"]["schemas"].items()
    }
    operations = [
        {
            "call": f"{method.upper()} {path}",
            "summary": operation["summary"],
            "parameters": [(each["name"], _in_words(each["schema"])) for each in operation["parameters"]],
            "shape": _in_words(next(iter(operation["responses"].values()))["content"]["application/json"]["schema"]),
        }
        for path, item in description["paths"].items()
        for method, operation in item.items()
    ]
    return render(request, "api.html", {"operations": operations, "shapes": shapes})


def _in_words(schema: dict[str, Any]) -> str:
    if choices := schema.get("enum") or [_in_words(each) for each in schema.get("anyOf", [])]:
        return " or ".join(choices)
    if "items" in schema:
        return f"list of {_in_words(schema['items'])}"
    return str(schema.get("$ref", "").rpartition("/")[2] or schema.get("format") or schema["type"])
