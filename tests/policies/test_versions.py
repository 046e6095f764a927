import pytest
from django.utils import timezone

from policies.publishing import publish
from policies.retrieval import search

pytestmark = pytest.mark.django_db


def test_a_published_text_is_found():
    publish(documents={"a.md": "# 运费\n运费由买家承担。"})
    assert search("运费", now=timezone.now())[0].id == "a.md#1"
