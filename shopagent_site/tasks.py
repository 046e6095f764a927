"""Scheduled tasks that span the apps. Each is safe to run twice."""

from shopagent_site import crashes
from shopagent_site.monitoring import alerts, heartbeat, incidents
from shopagent_site.privacy import retention


def watch() -> None:
    heartbeat.beat()
    incidents.review()
    alerts.send_due()


def remove_expired() -> None:
    crashes.forget_old()
    retention.remove_expired()
