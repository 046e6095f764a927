"""Amounts, numbers, dates and periods: reading them from a sentence, and finding their backing."""
