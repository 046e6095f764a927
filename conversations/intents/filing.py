"""Staff teach the classifier by filing messages under topics."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from conversations.intents.labels import Topic
from conversations.intents.text import fingerprint, split_words
from conversations.models import IntentExample
from policies.text import normalise
from tools.masking import mask_text


def validate_example(text: str) -> None:
    if not text.strip() or (not split_words(text) and any(map(str.isdigit, normalise(text)))):
        raise ValidationError(
            _("An example needs words. Order numbers and amounts are not part of what is learned."),
            code="no_words",
        )


def file_example(*, text: str, topic: Topic | str, staff: User | None = None) -> IntentExample:
    """Have this message read as `topic` from now on. Filing it again moves it."""
    validate_example(text)
    example, _created = IntentExample.objects.update_or_create(
        fingerprint=fingerprint(text),
        defaults={"text": mask_text(text.strip()), "topic": Topic(topic), "filed_by": staff},
    )
    return example
