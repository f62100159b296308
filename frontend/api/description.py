"""The API's OpenAPI description, and a page that shows it."""

from typing import Any

import msgspec
from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from frontend.api.endpoints import ENDPOINTS, Endpoint

ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


def openapi() -> dict[str, Any]:
    shapes = [endpoint.shape for endpoint in ENDPOINTS.values()]
    references, schemas = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    return {
        "openapi": "3.1.0",
        "info": {"title": "reidweb", "version": "1"},
        "security": [{"token": []}],
        "paths": {
            f"/api/v1/{name}/": {"get": _operation(endpoint, reference)}
            for (name, endpoint), reference in zip(ENDPOINTS.items(), references, strict=True)
        },
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(endpoint: Endpoint, schema: dict[str, Any]) -> dict[str, Any]:
    responses = {"200": ("The answer.", schema), "400": ("A bad parameter.", ERROR), "401": ("A bad token.", ERROR)}
    return {
        "operationId": endpoint.answer.__name__,
        "summary": endpoint.answer.__doc__,
        "parameters": [
            {"name": name, "in": "query", "schema": _schema(field)} for name, field in endpoint.form.base_fields.items()
        ],
        "responses": {
            status: {"description": words, "content": {"application/json": {"schema": body}}}
            for status, (words, body) in responses.items()
        },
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
        (path, item["get"], [(each["name"], _in_words(each["schema"])) for each in item["get"]["parameters"]], shape)
        for (path, item), shape in zip(
            description["paths"].items(), (each.shape.__name__ for each in ENDPOINTS.values()), strict=True
        )
    ]
    return render(request, "api.html", {"operations": operations, "shapes": shapes})


def _in_words(schema: dict[str, Any]) -> str:
    if choices := schema.get("enum") or [_in_words(each) for each in schema.get("anyOf", [])]:
        return " or ".join(choices)
    if "items" in schema:
        return f"list of {_in_words(schema['items'])}"
    return str(schema.get("$ref", "").rpartition("/")[2] or schema.get("format") or schema["type"])
