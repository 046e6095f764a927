import pytest
from django.core.management import CommandError, call_command

from conversations import releases, rollouts
from conversations.models import Rollout, Session, Turn
from conversations.rollouts import current_rollout, put_live, record_settings, release_for
from tests.chat import Chat
from tests.factories import STAFF, draft_release
from tools.errors import Conflict, InvalidInput


def release_of(reply):
    return Turn.objects.get(trace_id=reply["trace_id"]).release


def new_sessions(count):
    keys = set(Session.objects.values_list("pk", flat=True))
    for _ in range(count):
        Chat(f"B{Session.objects.count()}").say("yes")
    return list(Session.objects.exclude(pk__in=keys))


@pytest.fixture
def upgrade(monkeypatch):
    """Ship another prompt."""

    def ship(prompt):
        monkeypatch.setattr(releases, "render_to_string", lambda name: prompt)
        releases._shipped.cache_clear()
        return record_settings()

    yield ship
    releases._shipped.cache_clear()


def test_choosing_the_release_is_one_query(chat, django_assert_num_queries):
    put_live(release=draft_release(prompt="New."), actor=STAFF, percent=50)
    chat.say("hello")
    session = Session.objects.get()

    with django_assert_num_queries(1):
        assert release_for(session).prompt


def test_promotion_and_rollback_apply_from_the_next_turn(chat, model):
    model.always("Hello!")
    first = release_of(chat.say("hello"))

    put_live(release=draft_release(prompt="Be brief."), actor=STAFF)
    chat.say("hello")
    assert model.messages[0]["content"] == "Be brief."

    call_command("rollback", reason="Too brief.")
    assert release_of(chat.say("hello")) == first
    assert current_rollout().actor_name == "command line"


def test_a_second_rollback_goes_further_back_and_never_forward(shop):
    first, second = current_rollout().live, draft_release(prompt="Second.")
    put_live(release=second, actor=STAFF)
    put_live(release=draft_release(prompt="Third."), actor=STAFF)

    assert [rollouts.roll_back(actor=STAFF).live for _ in range(2)] == [second, first]
    with pytest.raises(CommandError, match="no earlier release"):
        call_command("rollback")


def test_a_canary_takes_its_share_of_new_sessions_and_keeps_them(shop):
    older, canary = new_sessions(10), draft_release(prompt="New.")
    put_live(release=canary, actor=STAFF, percent=50)
    sessions = new_sessions(40)
    sides = [release_for(session) for session in sessions]

    put_live(release=canary, actor=STAFF, percent=99)

    assert 4 < sides.count(canary) < 36
    assert [release_for(session) for session in sessions] == sides
    assert canary not in map(release_for, older)


def test_rolling_back_a_canary_leaves_the_live_release(shop):
    live = put_live(release=draft_release(prompt="Live."), actor=STAFF).live
    put_live(release=draft_release(prompt="New."), actor=STAFF, percent=99)
    sessions = new_sessions(3)

    rollouts.roll_back(actor=STAFF)

    assert set(map(release_for, sessions)) == {live}


def test_one_canary_at_a_time(shop):
    put_live(release=draft_release(prompt="One."), actor=STAFF, percent=10)

    with pytest.raises(Conflict, match="is the canary"):
        put_live(release=draft_release(prompt="Two."), actor=STAFF, percent=10)


def test_a_new_model_is_a_new_release_that_keeps_staffs_prompt_and_tools(chat, model, settings):
    model.always("Hello!")
    put_live(release=draft_release(prompt="Ours.", tools=["get_order"]), actor=STAFF)

    settings.AGENT_MODEL = "newer"
    release = release_of(chat.say("hello"))

    assert (release.model, release.prompt, release.tools) == ("newer", "Ours.", ["get_order"])
    assert current_rollout().kind == "configured"
    assert rollouts.roll_back(actor=STAFF).live.model == "scripted"
    assert record_settings().live.model == "scripted"


def test_an_upgraded_prompt_goes_live_unless_staff_have_their_own(shop, upgrade):
    assert upgrade("Shipped again.").live.prompt == "Shipped again."

    put_live(release=draft_release(prompt="Ours."), actor=STAFF)
    rollout = upgrade("Shipped once more.")

    assert (rollout.live.prompt, rollout.configured.prompt) == ("Ours.", "Shipped once more.")


def test_processes_with_different_settings_do_not_overrule_each_other(shop, model, settings):
    for name in ["old", "new"] * 3:
        settings.AGENT_MODEL = name
        assert current_rollout().live.model == name

    assert Rollout.objects.exclude(live__model="").count() == 2


def test_rollback_to_another_endpoint_is_refused(shop, model, settings):
    current_rollout()
    settings.AGENT_BASE_URL = f"{model.url}/elsewhere"

    with pytest.raises(CommandError, match=f"another endpoint, {model.url}"):
        call_command("rollback")


def test_the_same_content_is_the_same_release(shop):
    live = current_rollout().live

    assert draft_release(prompt=live.prompt.replace("\n", "\r\n"), tools=live.tools[::-1]) == live


def test_a_draft_with_bad_parameters_is_refused(shop, model):
    with pytest.raises(InvalidInput, match="temperature"):
        draft_release(parameters={"temperature": 9})
