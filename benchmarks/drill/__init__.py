"""Real servers under light load and random faults, then an audit (Linux): docs/reliability.md."""
