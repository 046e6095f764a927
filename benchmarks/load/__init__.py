"""Bounded load on loopback servers, which the benchmarks start themselves (Linux)."""
