"""Watching a running shop: the workers' heartbeat, incidents, their alerts, and metrics."""
