import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from policies.models import Draft, PolicyVersion, SynonymGroup
from policies.publishing import publish
from policies.rules import Rules
from policies.versions import current_version
from tests.admin.staff import Staff

pytestmark = pytest.mark.usefixtures("version")

HOME = "/admin/policies/policyversion/"
RULES = {"return_days": 7, "quality_days": 15, "refund_shipping": "never", "postage_payer": "shop"}


def current():
    return current_version(timezone.now())


def upload(client, name, data):
    return client.post(
        f"{HOME}draft/upload/", {"file": SimpleUploadedFile(name, data)}, follow=True
    )


def publish_draft(client, **fields):
    fields = {"revision": Draft.objects.get().revision} | fields
    return client.post(f"{HOME}draft/", fields, follow=True)


def test_text_and_rules_wait_in_the_draft_and_become_one_version(admin_client, version, ask):
    upload(admin_client, "tax.txt", b"Invoices are sent by e-mail.")
    admin_client.post(f"{HOME}draft/rules/", RULES | {"excluded_skus": "FOOD-*\r\nCARD"})
    assert "tax.txt#1" in admin_client.get(f"{HOME}draft/", {"q": "invoice"}).text
    assert ask("invoice") == []

    publish_draft(admin_client, note="Spring")

    assert (current().pk, current().note) == (version.pk + 1, "Spring")
    assert current().rules.excluded_skus == ("FOOD-*", "CARD")
    assert ask("invoice") == ["tax.txt#1"]
    assert not Draft.objects.exists()


def test_the_draft_shows_where_text_and_rules_disagree(admin_client):
    page = admin_client.post(f"{HOME}draft/rules/", RULES | {"return_days": 30}, follow=True)
    assert page.text.count("The text says 7 days, but the rule is 30.") == 2


def test_the_draft_shows_the_difference_as_text(admin_client, texts):
    edited = texts["returns.md"].replace("You pay", "<b>We</b> pay")
    page = upload(admin_client, "returns.md", edited.encode()).text
    assert "<del>You pay the postage" in page
    assert "<ins>&lt;b&gt;We&lt;/b&gt; pay the postage" in page
    assert "<b>We" not in page


def test_a_draft_that_changed_unseen_is_not_published(admin_client, version):
    upload(admin_client, "a.md", b"Seen.")
    seen = Draft.objects.get().revision
    upload(admin_client, "b.md", b"Unseen.")
    assert "Look it over again" in publish_draft(admin_client, revision=seen).text
    assert current() == version


def test_an_edit_does_not_overwrite_a_colleagues(admin_client):
    url = f"{HOME}draft/write/?name=returns.md"
    seen = admin_client.get(url).context["form"].initial["seen"]
    admin_client.post(url, {"markdown": "Theirs.", "seen": seen})
    page = admin_client.post(url, {"markdown": "Mine.", "seen": seen})
    assert "Mine." in page.text
    assert Draft.objects.get().documents == {"returns.md": "Theirs.\n"}


def test_a_version_can_be_scheduled_and_withdrawn_but_not_backdated(admin_client, version):
    admin_client.post(f"{HOME}draft/remove/", {"name": "returns.md"})
    assert "has passed" in publish_draft(admin_client, effective_at="2020-01-01T00:00").text
    publish_draft(admin_client, effective_at="2999-01-01T00:00")
    scheduled = PolicyVersion.objects.first()
    assert (current(), list(scheduled.contents().documents)) == (version, ["退货.md"])
    admin_client.post(f"{HOME}{scheduled.pk}/withdraw/")
    assert PolicyVersion.objects.first() == version


def test_going_back_restores_text_and_rules(admin_client, version):
    publish(documents={"returns.md": "No returns.", "new.md": "New."}, rules=Rules(return_days=1))
    admin_client.post(f"{HOME}{version.pk}/restore/")
    publish_draft(admin_client)
    assert (current().contents().texts, current().rules) == (version.contents().texts, Rules())


def test_an_old_citation_opens_the_text_as_it_was(admin_client, version):
    publish(documents={"returns.md": "No returns."})
    page = admin_client.get(f"{HOME}{version.pk}/change/").text
    assert "You pay the postage" in page.partition('id="returns.md#3"')[2]


def test_an_unreadable_upload_is_refused_with_the_cause(admin_client):
    assert "a.docx: the file is damaged" in upload(admin_client, "a.docx", b"junk").text
    assert not Draft.objects.exists()


def test_a_synonym_counts_from_the_next_search(admin_client, ask):
    assert ask("stamps") == []
    admin_client.post("/admin/policies/synonymgroup/add/", {"phrases": "stamps，postage"})
    assert ask("stamps") == ["returns.md#3"]
    group = SynonymGroup.objects.first()
    admin_client.post(f"/admin/policies/synonymgroup/{group.pk}/delete/", {"post": "yes"})
    assert ask("stamps") == []


def test_an_editor_can_draft_but_not_publish(version):
    editor = Staff.who_may("change_policyversion").client
    assert upload(editor, "a.md", b"Fine.").status_code == 200
    assert publish_draft(editor).status_code == 403
    assert current() == version


@pytest.mark.parametrize(
    "page",
    ["draft/write", "draft/upload", "draft/rules", "draft/remove", "draft/discard", "1/restore"],
)
def test_a_viewer_changes_nothing(db, page):
    viewer = Staff.who_may("view_policyversion").client
    assert viewer.get(HOME).status_code == 200
    assert viewer.post(f"{HOME}{page}/").status_code == 403


def test_other_staff_see_nothing(db):
    assert Staff.who_may().client.get(HOME).status_code == 403


@pytest.mark.browser
def test_staff_edit_try_and_publish_in_a_browser(staff_page, ask):
    staff_page.goto(HOME)
    staff_page.get_by_role("link", name="Write a document").click()
    staff_page.get_by_label("Name", exact=True).fill("tax.md")
    staff_page.get_by_label("Text", exact=True).fill("## Invoices\n\nWe send them by e-mail.")
    staff_page.get_by_role("button", name="Save to the draft").click()
    staff_page.get_by_label("Try a question").fill("Can I have a receipt?")
    staff_page.get_by_role("button", name="Find passages").click()
    staff_page.locator("#try").get_by_text("tax.md#1").wait_for()
    staff_page.get_by_role("button", name="Publish", exact=True).click()
    staff_page.get_by_text("is published").wait_for()
    assert ask("invoice") == ["tax.md#1"]
