from hypothesis import given, settings
from hypothesis import strategies as st

from conversations.grounding import cited_ids
from conversations.placeholders import Placeholders

PRIVATE = ["13800138000", "11010519491231002X", "4111 1111 1111 1111", "li@example.com"]


def test_private_values_are_hidden_and_come_back():
    placeholders = Placeholders()
    text = "，".join(PRIVATE)
    hidden = placeholders.hide(text)
    assert not any(value in hidden for value in PRIVATE)
    assert placeholders.restore(hidden) == text


def test_a_value_has_the_same_placeholder_in_every_turn():
    assert Placeholders().hide("13800138000") in Placeholders().hide("13900139000 13800138000")


def test_a_placeholder_depends_on_the_secret_key(settings):
    first = Placeholders().hide("13800138000")
    settings.SECRET_KEY = "another"
    assert Placeholders().hide("13800138000") != first


def test_order_numbers_and_a_new_address_reach_the_model():
    text = "订单13800138000改寄文三路138号"
    assert Placeholders(keep={"13800138000"}).hide(text) == text


def test_a_placeholder_is_not_a_citation():
    assert cited_ids(Placeholders().hide("li@example.com")) == []


def test_a_placeholder_that_the_buyer_types_stays_text():
    placeholders = Placeholders()
    typed = placeholders.hide("13800138000")
    assert placeholders.restore(placeholders.hide(f"Call {typed}")) == f"Call {typed}"


def test_a_placeholder_is_restored_without_its_brackets_or_case():
    placeholders = Placeholders()
    copied = placeholders.hide("13800138000").strip("<>").upper()
    assert placeholders.restore(f"电话{copied}。") == "电话13800138000。"


def test_another_conversations_placeholder_is_not_restored():
    foreign = Placeholders().hide("13800138000")
    placeholders = Placeholders()
    placeholders.hide("13900139000")
    assert placeholders.restore(foreign) == foreign


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PRIVATE, "<phone_gggggggg>", *"<> _a1@"]) | st.text(max_size=3)))
def test_restoring_undoes_hiding(parts):
    placeholders = Placeholders()
    text = "".join(parts)
    assert placeholders.restore(placeholders.hide(text)) == text
