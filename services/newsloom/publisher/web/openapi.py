"""The OpenAPI description, from the endpoints and their messages."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from google.protobuf.descriptor import FieldDescriptor

from newsloom.publisher.web.endpoint import JSON, Endpoint
from newsloom.publisher.web.parameters import choices_of, parameters_of

Schema = dict[str, Any]

_TYPES = {
    FieldDescriptor.TYPE_STRING: "string",
    FieldDescriptor.TYPE_BOOL: "boolean",
    FieldDescriptor.TYPE_FLOAT: "number",
    FieldDescriptor.TYPE_DOUBLE: "number",
}
_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


def describe(endpoints: Sequence[Endpoint]) -> Schema:
    schemas: dict[str, Schema] = {"Error": _ERROR}
    paths: dict[str, Schema] = {}
    for end in endpoints:
        paths.setdefault(end.path, {})[end.method.lower()] = _operation(end, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Newsloom", "version": version("newsloom")},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}, {}],
    }


def _operation(endpoint: Endpoint, schemas: dict[str, Schema]) -> Schema:
    in_path = re.findall(r"{(\w+)}", endpoint.path)
    fields = {name: field for name, _, field in parameters_of(endpoint.asks.DESCRIPTOR)}
    in_query = () if endpoint.body == JSON else fields if endpoint.only is None else endpoint.only
    content: Schema = {kind: {"schema": {"type": "string"}} for kind in endpoint.also}
    if endpoint.answers:
        content[JSON] = {"schema": _reference(endpoint.answers.DESCRIPTOR, schemas)}
    refusal = {JSON: {"schema": {"$ref": "#/components/schemas/Error"}}}
    operation = {
        "operationId": re.sub(r"\W+", "_", endpoint.summary.partition(";")[0].lower()),
        "summary": endpoint.summary,
        "parameters": [
            {
                "name": name,
                "in": "path" if name in in_path else "query",
                "required": name in in_path,
                "schema": _parameter(fields[name]),
            }
            for name in dict.fromkeys([*in_path, *in_query])
        ],
        "responses": {
            str(endpoint.status): {"description": "The answer", "content": content},
            "default": {"description": "A refusal and its cause", "content": refusal},
        },
    }
    if endpoint.body:
        schema = _reference(endpoint.asks.DESCRIPTOR, schemas) if endpoint.body == JSON else {}
        operation["requestBody"] = {
            "required": True,
            "content": {endpoint.body: {"schema": schema}},
        }
    return operation


def _parameter(field: Any) -> Schema:
    if field.name.endswith("_ms"):
        return {"type": "string", "description": "ISO 8601, or milliseconds since 1970"}
    if field.enum_type:
        return {"type": "string", "enum": list(choices_of(field))}
    return _property(field, {})


def _reference(message: Any, schemas: dict[str, Schema]) -> Schema:
    name = message.full_name.removeprefix(f"{message.file.package}.")
    if name not in schemas:
        properties = {field.name: _property(field, schemas) for field in message.fields}
        schemas[name] = {"type": "object", "properties": properties}
    return {"$ref": f"#/components/schemas/{name}"}


def _property(field: Any, schemas: dict[str, Schema]) -> Schema:
    if field.message_type:
        one = _reference(field.message_type, schemas)
    elif field.enum_type:
        one = {"type": "string", "enum": [value.name for value in field.enum_type.values]}
    else:
        one = {"type": _TYPES.get(field.type, "integer")}
    return {"type": "array", "items": one} if field.is_repeated else one
