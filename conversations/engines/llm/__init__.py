"""The engine that asks a model behind any OpenAI-compatible endpoint."""
