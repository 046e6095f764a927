from django.utils import timezone
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import SimpleRateThrottle
from rest_framework.views import APIView

from policies.retrieval import search


class SearchQuerySerializer(serializers.Serializer):
    q = serializers.CharField(max_length=2000)
    language = serializers.ChoiceField(["zh", "en"], required=False)


class SearchThrottle(SimpleRateThrottle):
    rate = "600/min"

    def get_cache_key(self, request: Request, view: APIView) -> str:
        return f"policy-search:{self.get_ident(request)}"


class SearchView(APIView):
    """The passages that answer a question, best first: three at most, none if nothing fits."""

    authentication_classes = []
    permission_classes = [AllowAny]
    throttle_classes = [SearchThrottle]

    def get(self, request: Request) -> Response:
        query = SearchQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        asked = query.validated_data
        hits = search(asked["q"], now=timezone.now(), language=asked.get("language"))
        return Response({"results": [hit.facts() for hit in hits], "next": None})
