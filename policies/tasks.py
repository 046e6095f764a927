from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from django_q.tasks import async_task

from policies.embeddings import BATCH_TIMEOUT, digest, endpoint
from policies.models import Document, Embedding
from policies.versions import announce_change, current_version

# Some providers take no more than ten texts in a call.
BATCH_SIZE = 10


def queue_embedding() -> None:
    """Publishing calls this, and a schedule repeats it in case the endpoint was down."""
    if settings.AGENT_EMBEDDING_MODEL:
        async_task("policies.tasks.embed_passages", cluster="slow")


def embed_passages() -> None:
    """Fetch the vectors that current and scheduled passages lack."""
    now = timezone.now()
    documents = Document.objects.filter(
        Q(versions=current_version(now)) | Q(versions__effective_at__gt=now)
    )
    texts = {digest(p): p.text_with_heading for document in documents for p in document.passages}
    missing = sorted(texts.keys() - Embedding.objects.only("pk").in_bulk(texts).keys())
    for start in range(0, len(missing), BATCH_SIZE):
        batch = missing[start : start + BATCH_SIZE]
        vectors = endpoint().embed([texts[key] for key in batch], timeout=BATCH_TIMEOUT)
        Embedding.objects.bulk_create(
            [Embedding(key, row.tobytes()) for key, row in zip(batch, vectors, strict=True)],
            ignore_conflicts=True,
        )
    if missing:
        announce_change()
