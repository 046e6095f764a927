from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext as _

from tools import audit
from tools.errors import Conflict, InvalidInput
from tools.models import Actor, ApiKey, Scope, Shop

MAX_NAME_LENGTH = 50


@transaction.atomic
def create_api_key(*, name: str, scopes: Iterable[str], actor: Actor) -> tuple[ApiKey, str]:
    """Return the stored key and its secret, which cannot be shown again."""
    scopes = sorted(set(scopes))
    if not scopes or not set(scopes) <= set(Scope.values):
        raise InvalidInput(_("Choose scopes from: %s.") % ", ".join(Scope.values))
    if not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
        raise InvalidInput(_("A key's name has 1 to 50 characters."))
    key, secret = ApiKey.objects.create_key(name=name.strip(), scopes=scopes)
    assert isinstance(key, ApiKey)
    audit.record(Shop.live(), "key_created", actor=actor, name=key.name, scopes=scopes)
    return key, secret


@transaction.atomic
def revoke_api_key(*, key: ApiKey, actor: Actor) -> None:
    if not ApiKey.objects.filter(pk=key.pk, revoked=False).update(revoked=True):
        raise Conflict(_("This key is already revoked."))
    audit.record(Shop.live(), "key_revoked", actor=actor, name=key.name)
