"""Keeping the policy questions that found nothing, which tell a shop what to write next."""

from django.db.models import Count, Max, OuterRef, QuerySet, Subquery

from conversations.engines.base import Situation
from conversations.intents import Intent
from conversations.intents.text import fingerprint
from conversations.models import UnansweredQuestion
from tools.masking import mask_text


def note_if_unanswered(situation: Situation) -> None:
    searches = [seen for seen in situation.observations if "passages" in seen.result.data]
    if not searches or any(seen.result.data["passages"] for seen in searches):
        return
    # Other messages are searched for too, on the off chance, and are no policy questions.
    read_as_policy = any(each.topic == Intent.POLICY for each in situation.reading.requests)
    model_asked = situation.tracer.usage.model_calls and searches[-1] not in situation.prefetched
    if situation.ctx.shop.is_live and (read_as_policy or model_asked):
        text = mask_text(situation.question)
        UnansweredQuestion.objects.create(
            session_id=situation.turn.session_id, text=text, fingerprint=fingerprint(text)
        )


def most_asked() -> QuerySet[UnansweredQuestion]:
    """Each question once, in its latest wording, with the number of `times` it was asked."""
    alike = UnansweredQuestion.objects.values("fingerprint")
    latest = alike.annotate(latest=Max("pk")).values("latest")
    times = alike.filter(fingerprint=OuterRef("fingerprint")).annotate(n=Count("pk")).values("n")
    questions = UnansweredQuestion.objects.filter(pk__in=latest).annotate(times=Subquery(times))
    return questions.order_by("-times", "-pk")


def dismiss(questions: QuerySet[UnansweredQuestion]) -> None:
    fingerprints = list(questions.values_list("fingerprint", flat=True))
    UnansweredQuestion.objects.filter(fingerprint__in=fingerprints).delete()
