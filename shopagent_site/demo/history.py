"""The demo's past two weeks: invented buyers talk to the real agent, with the clock set back."""

import random
from datetime import date, datetime, timedelta
from typing import Any

import time_machine
from django.db import transaction

from conversations import daily_figures, memory, news
from conversations.identity import Sender
from conversations.intake import ChatRequest, accept_message
from conversations.models import Rating, Release, Session
from conversations.ratings import rate_reply
from conversations.releases import configured_release, revise
from conversations.turns import finish
from shopagent_site.demo import colleagues
from shopagent_site.demo.files import table
from shopagent_site.demo.orders import entry_data
from tools.models import Order, Shop
from tools.orders import upsert_order

DAYS = 14
BUYERS = 600
# Keeps these apart from the storefront's own orders.
PREFIX = "PH"
SMALL_GOODS = ("SKILLET", "TEAPOT", "BOWL", "CANDLE", "THROW", "BASKET", "MIRROR", "CLOCK")
# The latest conversations, which leave something in each queue.
LAST_SCENES = ("refund", "faulty", "person", "large_refund", "cancel", "person", "refund")


@transaction.atomic
def load_history(most_days: int = DAYS) -> None:
    """Play the days that have passed since the demo last did."""
    shop = Shop.live()
    now = shop.now()
    today = shop.day_of(now)
    played = Order.objects.filter(number__startswith=PREFIX).order_by("number").last()
    days = [today - ago * daily_figures.DAY for ago in reversed(range(most_days))]
    days = [day for day in days if not played or _number(day, 0) > played.number]
    if not days:
        return
    # This sets the clock of the whole process, so it is safe only before the demo serves.
    with time_machine.travel(now, tick=False) as clock:
        for day in days:
            _play_day(shop, day, clock, until=now)
    if not played:
        colleagues.make_key_and_example()
        colleagues.receive_order_webhooks(shop)
        colleagues.answer_privacy_request()
    colleagues.leave_payout_troubles()
    colleagues.start_background_work(shop, _builtin_release())
    theirs = Session.objects.filter(buyer_id__startswith=colleagues.BUYER_PREFIX)
    for session in theirs.filter(summarised=0):
        news.tell_news(session)
        memory.remember(session)
    daily_figures.count_unsettled_days(shop)


def _play_day(shop: Shop, day: date, clock: time_machine.Traveller, *, until: datetime) -> None:
    # Seeded by how long ago the day was, so the demo looks the same whenever it is first run.
    dice, scenes = random.Random((shop.day_of(until) - day).days), table("history")["scenes"]
    weights = [scene["weight"] for scene in scenes.values()]
    names = dice.choices(list(scenes), weights, k=dice.randint(14, 26))
    midnight = shop.start_of(day)
    start, end = midnight + timedelta(hours=9), midnight + timedelta(hours=22)
    if is_today := day == shop.day_of(until):
        names[-len(LAST_SCENES) :] = LAST_SCENES
        end = until - timedelta(minutes=5)
        start = min(end, max(midnight, end - timedelta(hours=6)))
    for index, name in enumerate(names):
        moment = start + (end - start) * (index + dice.random()) / len(names)
        # Given a time in a named zone, time-machine would move the process to that zone.
        clock.move_to(moment.timestamp())
        if index % 4 == 0 and not (is_today and index > len(names) - len(LAST_SCENES)):
            colleagues.work(shop, dice)
        _play(shop, scenes[name], _number(day, index), clock, dice)


def _builtin_release() -> Release:
    """So that the past spends nobody's tokens, even if a model is configured."""
    return revise(configured_release(), base_url="", model="", parameters={})


def _number(day: date, index: int) -> str:
    return f"{PREFIX}{day:%y%m%d}{index:02}"


def _play(
    shop: Shop,
    scene: dict[str, Any],
    number: str,
    clock: time_machine.Traveller,
    dice: random.Random,
) -> None:
    who = dice.randrange(BUYERS)
    language = "en" if who % 3 == 0 else "zh"
    sender = (
        Sender(address=number)
        if scene.get("guest")
        else Sender(f"{colleagues.BUYER_PREFIX}{who + 100}")
    )
    if sender.buyer_id:
        _place_order(shop, scene, number, sender.buyer_id, language, dice)
    release = _builtin_release()
    reply: dict[str, Any] = {}

    def send(**message: str) -> Session:
        request = ChatRequest.model_validate({"session_id": reply.get("session_id"), **message})
        turn = accept_message(shop=shop, sender=sender, request=request)
        reply.update(finish(turn, release=release))
        clock.shift(timedelta(seconds=dice.randint(8, 50)))
        return turn.session

    for line in dice.choice(scene[language]):
        session = send(question=line.format(order=number))
    if scene.get("confirms") and reply["proposal"]:
        send(confirm=reply["proposal"]["id"])
    if reply["reply_id"] and dice.random() < 0.55:
        rating = Rating.UP if dice.random() < 0.88 else Rating.DOWN
        rate_reply(session=session, reply_id=reply["reply_id"], rating=rating)


def _place_order(
    shop: Shop,
    scene: dict[str, Any],
    number: str,
    buyer_id: str,
    language: str,
    dice: random.Random,
) -> None:
    entry = table("history")["orders"][scene["order"]] | {
        "buyer": buyer_id,
        "lines": {dice.choice(scene.get("products", SMALL_GOODS)): 1},
    }
    if "scans" in entry:
        entry["parcels"] = {f"SW73{number.removeprefix(PREFIX)}": entry["scans"]}
    recipients = [each for each in table("shop")["buyers"].values() if each["language"] == language]
    data = entry_data(entry, dice.choice(recipients), now=shop.now().astimezone(shop.zone))
    upsert_order(shop=shop, order_id=number, data=data)
