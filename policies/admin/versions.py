from collections.abc import Callable
from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin

from policies import drafts
from policies.admin import previews
from policies.admin.forms import DocumentForm, PublishForm, RulesForm, UploadForm
from policies.errors import PolicyError
from policies.models import Draft, PolicyVersion
from policies.publishing import previous_version, withdraw
from policies.retrieval import Corpus, corpus_of
from policies.versions import current_version

OVERVIEW = "admin:policies_policyversion_changelist"
DRAFT = "admin:policies_draft"
VERSIONS_PER_PAGE = 10


@admin.register(PolicyVersion)
class PolicyVersionAdmin(ModelAdmin):
    """A version is never edited. Staff with `change` prepare a draft, and `publish` enacts it."""

    def get_urls(self) -> list[URLPattern]:
        return [
            self._url("", self.overview, "policyversion_changelist", "view"),
            self._url("<object_id>/change/", self.version, "policyversion_change", "view"),
            self._url("<object_id>/restore/", require_POST(self.restore), "restore", "change"),
            self._url("<object_id>/withdraw/", require_POST(self.withdraw), "withdraw", "publish"),
            self._url("draft/", self.draft, "draft", "view"),
            self._url("draft/write/", self.write, "write", "change"),
            self._url("draft/upload/", self.upload, "upload", "change"),
            self._url("draft/rules/", self.edit_rules, "rules", "change"),
            self._url("draft/remove/", require_POST(self.remove), "remove", "change"),
            self._url("draft/discard/", require_POST(self.discard), "discard", "change"),
        ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_publish_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("policies.publish_policyversion")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_view_permission(request, obj) or self.has_publish_permission(request)

    def overview(self, request: HttpRequest) -> HttpResponse:
        version = current_version(timezone.now())
        corpus = corpus_of(version)
        history = Paginator(PolicyVersion.objects.select_related("published_by"), VERSIONS_PER_PAGE)
        return self._page(
            request,
            "overview",
            title=_("Policies"),
            corpus=corpus,
            version=version,
            documents=version.contents().documents.values(),
            rules=previews.rule_rows(corpus, version.rules),
            has_draft=Draft.objects.exists(),
            history=history.get_page(request.GET.get("page")),
        )

    def version(self, request: HttpRequest, object_id: str) -> HttpResponse:
        version = self._version(request, object_id)
        contents = version.contents()
        previous = (previous_version(version) or version).contents()
        corpus = corpus_of(version)
        return self._page(
            request,
            "version",
            title=str(version),
            corpus=corpus,
            version=version,
            is_current=version == current_version(timezone.now()),
            documents=contents.documents.values(),
            rules=previews.rule_rows(corpus, contents.rules, before=previous.rules),
            differences=previews.differences(previous, contents),
        )

    def draft(self, request: HttpRequest) -> HttpResponse:
        draft = Draft.objects.first()
        if draft is None:
            messages.info(request, _("There are no unpublished changes."))
            return redirect(OVERVIEW)
        form = PublishForm(request.POST or None, initial={"revision": draft.revision})
        if request.method == "POST":
            self._require(request, "publish")
            if form.is_valid():
                version = drafts.publish_draft(**form.cleaned_data, staff=cast(User, request.user))
                self.log_addition(request, version, [{"added": {}}])
                messages.success(request, _("%(version)s is published.") % {"version": version})
                return redirect(OVERVIEW)
        current = current_version(timezone.now()).contents()
        contents = drafts.drafted_contents(draft)
        corpus = Corpus(contents.passages, version=0)
        rules = previews.rule_rows(corpus, contents.rules, before=current.rules)
        return self._page(
            request,
            "draft",
            title=_("Review and publish"),
            corpus=corpus,
            form=form,
            documents=[d for d in contents.documents.values() if d.name in draft.documents],
            rules=rules,
            disagrees=any(clause.disagrees for row in rules for clause in row.clauses),
            differences=previews.differences(current, contents),
        )

    def write(self, request: HttpRequest) -> HttpResponse:
        texts = drafts.drafted_contents(Draft.objects.first()).texts
        name = request.GET.get("name", "")
        form = DocumentForm(request.POST or None, texts=texts, name=name)
        if name in texts:
            return self._edit(request, form, title=name, removable=name)
        return self._edit(request, form, title=_("Write a document"))

    def upload(self, request: HttpRequest) -> HttpResponse:
        form = UploadForm(request.POST or None, request.FILES or None)
        return self._edit(request, form, title=_("Upload a file"))

    def edit_rules(self, request: HttpRequest) -> HttpResponse:
        rules = drafts.drafted_contents(Draft.objects.first()).rules
        form = RulesForm(request.POST or None, initial=dict(rules))
        return self._edit(request, form, title=_("Refund rules"))

    def remove(self, request: HttpRequest) -> HttpResponse:
        drafts.change_draft(documents={request.POST.get("name", ""): None})
        return redirect(DRAFT)

    def discard(self, request: HttpRequest) -> HttpResponse:
        drafts.discard_draft()
        messages.success(request, _("The draft is discarded."))
        return redirect(OVERVIEW)

    def restore(self, request: HttpRequest, object_id: str) -> HttpResponse:
        drafts.draft_return_to(version=self._version(request, object_id))
        return redirect(DRAFT)

    def withdraw(self, request: HttpRequest, object_id: str) -> HttpResponse:
        version = self._version(request, object_id)
        with transaction.atomic():
            self.log_deletions(request, PolicyVersion.objects.filter(pk=version.pk))
            withdraw(version=version)
        messages.success(request, _("The scheduled version is withdrawn."))
        return redirect(OVERVIEW)

    def _edit(
        self, request: HttpRequest, form: DocumentForm | RulesForm | UploadForm, **context: Any
    ) -> HttpResponse:
        if form.is_valid():
            try:
                drafts.change_draft(**form.changes())
            except PolicyError as error:
                form.add_error(None, str(error))
            else:
                return redirect(DRAFT)
        return self._page(request, "edit", form=form, **context)

    def _page(
        self, request: HttpRequest, name: str, corpus: Corpus | None = None, **context: Any
    ) -> HttpResponse:
        if corpus and (question := request.GET.get("q", "").strip()):
            context["trial"] = previews.trial(corpus, question)
        context |= {
            "opts": self.opts,
            "now": timezone.now(),
            "can_change": self.has_change_permission(request),
            "can_publish": self.has_publish_permission(request),
        }
        context = self.admin_site.each_context(request) | context
        return TemplateResponse(request, f"admin/policies/{name}.html", context)

    def _version(self, request: HttpRequest, object_id: str) -> PolicyVersion:
        if version := self.get_object(request, object_id):
            return version
        raise Http404

    def _require(self, request: HttpRequest, permission: str) -> None:
        if not getattr(self, f"has_{permission}_permission")(request):
            raise PermissionDenied

    def _url(
        self, route: str, view: Callable[..., HttpResponse], name: str, permission: str
    ) -> URLPattern:
        def guarded(request: HttpRequest, **arguments: str) -> HttpResponse:
            self._require(request, permission)
            try:
                return view(request, **arguments)
            except PolicyError as error:
                messages.error(request, str(error))
                return redirect(OVERVIEW)

        return path(route, self.admin_site.admin_view(guarded), name=f"policies_{name}")
