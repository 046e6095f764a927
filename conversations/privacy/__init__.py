"""Exporting, erasing and expiring conversations."""
