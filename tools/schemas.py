"""JSON schemas in the plain form that every provider and small model accepts."""

from typing import Any

from pydantic import BaseModel

KEPT = ("type", "description", "enum", "required", "minimum", "maximum")


def plain_schema(model: type[BaseModel]) -> dict[str, Any]:
    """The model's schema without references, titles or unions with null."""
    schema = model.model_json_schema()
    definitions = schema.get("$defs", {})

    def simplify(node: dict[str, Any]) -> dict[str, Any]:
        options = [option for option in node.get("anyOf", []) if option.get("type") != "null"]
        # For a decimal the last option is the string, which no float can spoil.
        inner = options[-1] if options else {}
        reference = node.get("$ref") or inner.get("$ref")
        node = (definitions[reference.rpartition("/")[2]] if reference else inner) | node
        plain = {name: node[name] for name in KEPT if name in node}
        if "properties" in node:
            plain["properties"] = {key: simplify(sub) for key, sub in node["properties"].items()}
        if "items" in node:
            plain["items"] = simplify(node["items"])
        return plain

    return simplify(schema)
