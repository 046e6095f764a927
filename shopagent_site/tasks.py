"""Scheduled tasks that span the apps. Each is safe to run twice."""

from shopagent_site.monitoring import alerts, heartbeat, incidents


def watch() -> None:
    heartbeat.beat()
    incidents.review()
    alerts.send_due()
