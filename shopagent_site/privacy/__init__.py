"""Export, erasure and retention. Each app handles its own rows, and this puts them together."""
