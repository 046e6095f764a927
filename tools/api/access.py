"""API keys: who the shop's server is, and what its key may do."""

from django.utils.translation import gettext as _
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView

from tools.models import Actor, ActorKind, ApiKey


def credentials(request: Request) -> tuple[str, str]:
    """The `Authorization` header's scheme, in lower case, and its secret."""
    scheme, _space, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
    return scheme.lower(), secret.strip()


class ApiKeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, ApiKey] | None:
        scheme, secret = credentials(request)
        if scheme != "api-key":
            return None
        try:
            key = ApiKey.objects.get_from_key(secret) if secret.isprintable() else None
        except ApiKey.DoesNotExist:
            key = None
        if not isinstance(key, ApiKey) or key.has_expired:
            raise AuthenticationFailed(_("The API key is not valid."))
        return None, key

    def authenticate_header(self, request: Request) -> str:
        return "Api-Key"


def require_scope(key: ApiKey, *scopes: str) -> None:
    if not set(scopes).intersection(key.scopes):
        raise PermissionDenied(_("The API key lacks the scope “%(scope)s”.") % {"scope": scopes[0]})


class HasScope(BasePermission):
    """Admits an API key that has any of the view's `scopes`."""

    def has_permission(self, request: Request, view: APIView) -> bool:
        if not isinstance(request.auth, ApiKey):
            return False
        assert isinstance(view, ScopedView)
        require_scope(request.auth, *view.scopes)
        return True


class ScopedView(APIView):
    """A route for the shop's own server."""

    authentication_classes = [ApiKeyAuthentication]
    permission_classes = [HasScope]
    scopes: tuple[str, ...] = ()

    @property
    def actor(self) -> Actor:
        assert isinstance(self.request.auth, ApiKey)
        return Actor(ActorKind.API, self.request.auth.name)
