"""Erasing a person from golden tasks, reports and sandboxes. Verdicts and figures stay."""

import json
from typing import Any

from django.db.models import Q

from conversations import releases
from conversations.models import Session
from evals.anonymity import anonymise
from evals.models import Attempt, Sandbox, Task, TaskVersion
from evals.sandbox import close_sandbox
from evals.specs import Spec
from tools.models import Order
from tools.models.orders import order_key
from tools.privacy.keeping_out import digest
from tools.privacy.person import ERASED, Person

SHORTEST_TRACKING_NUMBER = 6


def source_of(session: Session) -> str:
    """Says whose words a task holds, without naming them, even once the session has gone."""
    return digest(session.buyer_id) if session.buyer_id else session.key


def erase(person: Person) -> None:
    """A task in their own words goes. One that only borrows their orders keeps working."""
    in_their_words = Q(source__in=[digest(person.buyer_id), *person.session_keys])
    Task.objects.filter(in_their_words).delete()
    for task in Task.objects.iterator(100):
        if content := _without(person, task.content):
            Task.objects.filter(pk=task.pk).update(content=content)

    for version in TaskVersion.objects.filter(in_their_words):
        _replace(version, {"task_id": version.content["task_id"], "turns": [ERASED]})
    for version in TaskVersion.objects.iterator(100):
        if content := _without(person, version.content):
            _replace(version, content)

    copies = Order._base_manager.filter(key__in=person.order_keys).values("shop")
    for sandbox in Sandbox.objects.filter(Q(shop__in=copies) | Q(buyer_id=person.buyer_id)):
        close_sandbox(sandbox)


def _replace(version: TaskVersion, content: dict[str, Any]) -> None:
    """Under a new key: a later run of the old content must not be given this instead."""
    attempts = Attempt.objects.filter(task=version)
    replacement, _created = TaskVersion.objects.get_or_create(
        digest=releases.digest(content), defaults={"content": content}
    )
    attempts.update(task=replacement, traces=[], checks=[])
    if replacement != version:
        version.delete()


def _without(person: Person, content: dict[str, Any]) -> dict[str, Any] | None:
    """The task with stand-ins for what is theirs, or None if nothing in it is."""

    def is_theirs(order: dict[str, Any]) -> bool:
        return order_key(order["order_id"]) in person.order_keys

    orders = content.get("orders", [])
    buyers = {each.get("buyer_id") for each in [content, *orders]}
    if person.buyer_id not in buyers and not any(map(is_theirs, orders)):
        return None

    content = anonymise(Spec.model_validate(content)).content()
    parcels = []
    for order in filter(is_theirs, content.get("orders", [])):
        order.pop("note", None)
        parcels += order.get("shipments", [])
    for event in (event for parcel in parcels for event in parcel.get("events", [])):
        event["text"] = ERASED
    # Everywhere, because the task may ask about a parcel by its number, or expect it in a reply.
    text = json.dumps(content)
    for index, parcel in enumerate(parcels):
        if len(number := parcel.get("tracking_number", "")) >= SHORTEST_TRACKING_NUMBER:
            text = text.replace(json.dumps(number)[1:-1], f"EX{index:010}")
    return dict(json.loads(text))
