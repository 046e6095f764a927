"""Who may chat: a buyer with a token, the shop's server on a buyer's behalf, or a guest."""

import ipaddress

import jwt
from django.utils.translation import gettext as _
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle
from rest_framework.views import APIView

from conversations.identity import Sender, is_buyer_id, read_buyer_token
from tools.api.access import ApiKeyAuthentication, credentials, require_scope
from tools.errors import InvalidInput
from tools.models import ApiKey, Scope


class BuyerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Sender] | None:
        scheme, token = credentials(request)
        if scheme in ("", "api-key"):
            return None
        if scheme != "bearer":
            raise AuthenticationFailed(_("Authorize with “Bearer TOKEN” or “Api-Key KEY”."))
        try:
            return None, Sender(read_buyer_token(token))
        except jwt.InvalidTokenError as error:
            raise AuthenticationFailed(_("The token is not valid: %s.") % error) from error

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BuyerView(APIView):
    authentication_classes = [BuyerAuthentication, ApiKeyAuthentication]

    def sender(self, named_buyer: object) -> Sender:
        """Only the shop's own server may name the buyer."""
        proof = self.request.auth
        if isinstance(proof, ApiKey):
            require_scope(proof, Scope.CHAT)
            if not is_buyer_id(named_buyer):
                raise InvalidInput(_("buyer_id: with an API key, give 1 to 128 characters."))
            return Sender(str(named_buyer))
        return proof if isinstance(proof, Sender) else Sender(address=_network(self.request))


def _network(request: Request) -> str:
    """A guest's address. One IPv6 subscriber has a whole /64 to choose from."""
    address = BaseThrottle().get_ident(request) or ""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((parsed, 64), strict=False))
