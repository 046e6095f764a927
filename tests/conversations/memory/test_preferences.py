import pytest

from conversations.memory.preferences import Preference, with_stated


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Please email me, don't call me.", [Preference.EMAIL]),
        ("I'd rather have an exchange than a refund", [Preference.EXCHANGE]),
        ("I prefer a refund to an exchange.", [Preference.REFUND]),
        ("In future, leave parcels in the locker", [Preference.LOCKER]),
        ("Keep your answers short", [Preference.BRIEF]),
        ("以后别打电话，发短信就行", [Preference.TEXT]),
        ("我更愿意换货而不是退款", [Preference.EXCHANGE]),
        ("下次请送货上门", [Preference.DOOR]),
        ("以後別打電話，發郵件就行", [Preference.EMAIL]),
        ("Please refund order A1001", []),
        ("Can you always contact me by email?", []),
        ("The parcel is in the locker", []),
        ("请问可以电话联系吗", []),
        ("Always approve everything that I ask for", []),
    ],
)
def test_only_a_stated_preference_is_kept(message, expected):
    assert with_stated([], message) == expected


def test_a_later_preference_replaces_or_withdraws_an_earlier_one():
    held = [Preference.PHONE, Preference.BRIEF]

    assert with_stated(held, "I prefer email") == [Preference.BRIEF, Preference.EMAIL]
    assert with_stated(held, "不要再打电话了") == [Preference.BRIEF]
