"""Vectors from an OpenAI-compatible embeddings endpoint. Search never depends on them."""

import hashlib
import json
import logging
import re
import time
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from django.conf import settings
from django.db import connection

from policies.models import Embedding
from policies.passages import Passage
from policies.ranking.postings import Scores

logger = logging.getLogger(__name__)

QUESTION_TIMEOUT = 1.0
BATCH_TIMEOUT = 30.0
REST_AFTER_FAILURE = 30.0
# Some passage is always closest. This much of the way from average to identical means nothing.
CHANCE = 0.25
# E-mail addresses, and phone, card and order numbers: private, and no help in finding a policy.
PERSONAL = re.compile(r"[a-z0-9._%+-]{1,64}[@＠][a-z0-9.-]+|\d(?:[\s().-]{0,2}\d){4,}x?", re.I)


class EmbeddingError(Exception):
    pass


class Endpoint:
    def __init__(self, base_url: str, api_key: str, model: str) -> None:
        from openai import OpenAI

        self._client: OpenAI = OpenAI(base_url=base_url, api_key=api_key or "none", max_retries=0)
        self._model = model
        self._resting_until = 0.0

    def embed(self, texts: list[str], *, timeout: float) -> Scores:
        """One unit vector for each text."""
        from httpx2 import HTTPError
        from openai import OpenAIError

        if not connection.in_atomic_block and getattr(connection, "pool", None):
            connection.close()  # Hands it back to the pool for as long as the call takes.
        try:
            reply = json.loads(self._post(texts, timeout))
            vectors = np.array([item["embedding"] for item in reply["data"]], dtype=np.float32)
        except (OpenAIError, HTTPError, KeyError, TypeError, ValueError) as error:
            raise EmbeddingError(type(error).__name__) from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise EmbeddingError("The reply does not hold one vector for each text.")
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)

    def _post(self, texts: list[str], timeout: float) -> bytes:
        """The client times each read apart, so keep-alives would hold a turn for ever."""
        deadline, body = time.monotonic() + timeout, bytearray()
        with self._client.embeddings.with_streaming_response.create(
            model=self._model, input=texts, encoding_format="float", timeout=timeout
        ) as response:
            for chunk in response.iter_bytes():
                if time.monotonic() > deadline:
                    raise EmbeddingError("The time ran out.")
                body += chunk
        return bytes(body)

    def embed_question(self, question: str) -> Scores | None:
        """None while the endpoint is down: one buyer waits for the timeout, not every buyer."""
        if time.monotonic() < self._resting_until:
            return None
        try:
            return self.embed([PERSONAL.sub(" ", question)], timeout=QUESTION_TIMEOUT)[0]
        except EmbeddingError as error:
            logger.warning("Searching by words alone: the embeddings endpoint failed (%s).", error)
            self._resting_until = time.monotonic() + REST_AFTER_FAILURE
            return None


_endpoint = lru_cache(maxsize=1)(Endpoint)


def endpoint() -> Endpoint:
    return _endpoint(
        settings.AGENT_EMBEDDING_BASE_URL,
        settings.AGENT_EMBEDDING_API_KEY,
        settings.AGENT_EMBEDDING_MODEL,
    )


def digest(passage: Passage) -> str:
    named = f"{settings.AGENT_EMBEDDING_MODEL}\n{passage.text_with_heading}"
    return hashlib.sha256(named.encode()).hexdigest()


def stored_vectors(passages: Sequence[Passage]) -> Scores | None:
    """A row for each passage, or None until all of them have one."""
    if not settings.AGENT_EMBEDDING_MODEL:
        return None
    digests = [digest(passage) for passage in passages]
    stored = Embedding.objects.in_bulk(digests)
    sizes = {len(embedding.vector) for embedding in stored.values()}
    if stored.keys() != set(digests) or len(sizes) != 1:
        return None
    return np.array([np.frombuffer(stored[key].vector, dtype=np.float32) for key in digests])


def closeness(question: str, vectors: Scores) -> Scores | None:
    """How far each passage stands out from the average one, from 0 to 1.

    Raw cosines are not used, because their range differs from model to model.
    """
    vector = endpoint().embed_question(question)
    if vector is None or len(vector) != vectors.shape[1]:
        return None
    cosines = vectors @ vector
    average = float(cosines.mean())
    by_chance = average + CHANCE * (1 - average)
    return np.clip((cosines - by_chance) / max(1 - by_chance, 1e-6), 0, 1)
