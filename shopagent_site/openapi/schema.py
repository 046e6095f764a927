"""Builds the OpenAPI document. drf-spectacular finds the routes, and pydantic writes the shapes."""

from functools import cache
from http import HTTPStatus
from importlib import import_module
from typing import Any

from django.conf import settings
from django.urls import path
from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.settings import patched_settings
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import JsonSchemaMode
from rest_framework.views import APIView

from conversations.api.access import BuyerView
from conversations.api.photos import SignedInView
from shopagent_site.openapi.operations import OPERATIONS, Operation
from shopagent_site.openapi.responses import Refusal
from tools.api.access import ScopedView
from tools.models import Scope

SECURITY = {
    "buyer": {
        "type": "http",
        "scheme": "bearer",
        "bearerFormat": "JWT",
        "description": "Signed HS256 with SHOPAGENT_BUYER_SECRET, with `sub` and `exp`.",
    },
    "key": {
        "type": "apiKey",
        "in": "header",
        "name": "Authorization",
        "description": "`Api-Key KEY`, with the words before the key.",
    },
}


class HealthRoute(APIView):
    """Lists /healthz among the routes. Middleware answers it, ahead of any view."""

    allowed_methods = ["GET"]
    get = APIView.options


@cache
def document() -> dict[str, Any]:
    routes = [*import_module(settings.ROOT_URLCONF).urlpatterns]
    routes.append(path("healthz", HealthRoute.as_view()))
    options = {
        "TITLE": "ShopAgent",
        "DESCRIPTION": "Amounts are decimal strings, and times are ISO 8601.",
        "VERSION": "1",
        "OAS_VERSION": "3.1.0",
        "SCHEMA_PATH_PREFIX": "/api",
        "POSTPROCESSING_HOOKS": [],
        "APPEND_COMPONENTS": {"securitySchemes": SECURITY, "schemas": _shapes()[1]},
    }
    with patched_settings(options), translation.override("en"):
        return dict(SchemaGenerator(patterns=routes).get_schema(public=True))


@cache
def _shapes() -> tuple[dict[tuple[Any, JsonSchemaMode], Any], dict[str, Any]]:
    """Each type's schema, and the definitions that they share."""
    wanted: list[tuple[Any, JsonSchemaMode]] = [(Refusal, "serialization")]
    for operation in OPERATIONS.values():
        wanted += [(each, "validation") for each in (operation.body, *operation.query)]
        wanted += [(each, "serialization") for each in operation.answers.values()]
    schemas, shared = TypeAdapter.json_schemas(
        [(each, mode, TypeAdapter(each)) for each, mode in wanted if _is_model(each)],
        ref_template="#/components/schemas/{model}",
    )
    return schemas, shared["$defs"]


def _is_model(described: Any) -> bool:
    return isinstance(described, type) and issubclass(described, BaseModel)


def _content(body: Any, mode: JsonSchemaMode) -> dict[str, Any]:
    if isinstance(body, tuple):
        return {
            kind: {"type": "string"} | ({} if kind.startswith("text/") else {"format": "binary"})
            for kind in body
        }
    return {"application/json": _shapes()[0].get((body, mode), {"type": "object"})}


class OperationSchema(AutoSchema):
    @property
    def operation(self) -> Operation:
        return OPERATIONS[f"{self.method} {self.path}"]

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        described: Any = super().get_operation(*args, **kwargs)
        if body := self.operation.body:
            has_defaults = _is_model(body) and not {"required", "oneOf"} & _definition(body).keys()
            described["requestBody"]["required"] = not has_defaults
        return described

    def get_operation_id(self) -> str:
        return self.operation.name

    def get_summary(self) -> str:
        return self.operation.summary

    def get_description(self) -> str:  # type: ignore[override]
        scopes = " or ".join(f"`{scope}`" for scope in self._scopes())
        return f"{self.operation.notes} {scopes and f'An API key needs {scopes}.'}".strip()

    def get_auth(self) -> list[Any]:
        if not isinstance(self.view, BuyerView):
            return [{"key": []}] if self._scopes() else []
        guest: list[Any] = [] if isinstance(self.view, SignedInView) else [{}]
        return [{"buyer": []}, {"key": []}, *guest]

    def get_override_parameters(self) -> list[Any]:
        parameters = [each for each in self.operation.query if not _is_model(each)]
        for model in filter(_is_model, self.operation.query):
            for name, schema in _definition(model)["properties"].items():
                # A query has no null: the parameter is left out.
                given = schema.get("anyOf", [schema])[0]
                parameters.append(
                    OpenApiParameter(name, given, description=schema.get("description", ""))
                )
        if header := self.operation.signature_header:
            parameters.append(OpenApiParameter(header, str, "header", required=True))
        return parameters

    def get_request_serializer(self) -> Any:
        return _content(self.operation.body, "validation") if self.operation.body else {}

    def get_response_serializers(self) -> Any:
        bodies = self.operation.answers | dict.fromkeys(self._refusals(), Refusal)
        return {
            (status, kind): OpenApiResponse(schema, HTTPStatus(status).phrase)
            for status, body in sorted(bodies.items())
            for kind, schema in _content(body, "serialization").items()
        }

    def _is_list_view(self, serializer: Any = None) -> bool:
        # `Page` says so itself.
        return False

    def _scopes(self) -> tuple[str, ...]:
        if isinstance(self.view, ScopedView):
            return self.view.scopes
        return (Scope.CHAT,) if isinstance(self.view, BuyerView) else ()

    def _refusals(self) -> set[int]:
        operation, refusals = self.operation, set(self.operation.refusals)
        if self._scopes():
            refusals |= {401, 403}
        if "{" in self.path:
            refusals |= {400, 404}
        if operation.query or operation.body:
            refusals.add(400)
        if operation.body and not isinstance(operation.body, tuple):
            refusals |= {413, 415}
        return refusals


def _definition(model: type[BaseModel]) -> dict[str, Any]:
    schemas, definitions = _shapes()
    return dict(definitions[schemas[model, "validation"]["$ref"].rpartition("/")[2]])
