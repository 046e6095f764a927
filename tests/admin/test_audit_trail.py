from django.core.management import call_command

from conversations.models import Buyer, Session
from conversations.tasks import sweep
from shopagent_site.roles import ANALYST, FINANCE
from tests.admin.staff import Staff
from tests.chat import Chat
from tools.models import AuditEntry


def test_a_phone_number_in_a_sessions_id_shows_only_on_request(staff):
    Chat(session_id="wx-13812345678").say("Hello")
    session = Session.objects.get()

    assert "wx-13812345678" in staff.reveal(session).text
    assert "13812345678" not in Staff.in_role(ANALYST).open(session).text
    assert "13812345678" not in Staff.in_role(FINANCE).get("tools/auditentry").text


def test_reveals_of_two_buyers_with_masked_ids_can_be_told_apart(staff):
    for address in ("li@example.com", "wu@example.com"):
        Chat(address).say("What is the status of order A1001?")
    sweep()
    for buyer in Buyer.objects.all():
        staff.reveal(buyer)

    assert (
        len({each.details["buyer"] for each in AuditEntry.objects.filter(action="revealed")}) == 2
    )


def test_a_policy_published_by_command_is_in_the_trail_once(staff, tmp_path):
    (tmp_path / "returns.md").write_text("# Returns\n\nGoods can be returned within 7 days.")
    for _ in range(2):
        call_command("import_policies", tmp_path)

    [entry] = staff.rows("tools/auditentry", action="added")
    assert (entry.actor_name, entry.details["model"]) == ("command line", "policies.PolicyVersion")
