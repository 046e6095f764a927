import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import luhn

from tools.masking import mask, mask_text

quick = settings(max_examples=60, derandomize=True, deadline=None)
mobiles = st.from_regex(r"1[3-9][0-9]{9}", fullmatch=True)
prose = st.text(alphabet="请联系我的谢，。 :\n", max_size=12)


@pytest.mark.parametrize(
    ("private", "kind"),
    [
        ("13800138000", "phone"),
        ("138 0013 8000", "phone"),
        ("138-0013-8000", "phone"),
        ("１３８００１３８０００", "phone"),
        ("+86 138 0013 8000", "phone"),
        ("8613800138000", "phone"),
        ("010-62345678", "phone"),
        ("（0571）8765 4321", "phone"),
        ("(415) 555-2671", "phone"),
        ("415.555.2671", "phone"),
        ("+1 415 555 2671", "phone"),
        ("+44 (0)20 7946 0958", "phone"),
        ("07911 123456", "phone"),
        ("11010519491231002X", "id"),
        ("110101 19900307 1234", "id"),
        ("078-05-1120", "id"),
        ("4111 1111 1111 1111", "card"),
        ("378282246310005", "card"),
        ("6205500000000000004", "card"),
        ("DE89 3704 0044 0532 0130 00", "card"),
        ("GB82WEST12345698765432", "card"),
        ("li.lei+shop@mail.example.com", "email"),
        ("13800138000@163.com", "email"),
        ("ｌｉ＠ｅｘａｍｐｌｅ．ｃｏｍ", "email"),
        ("sk-abcdefghijklmnop1234", "secret"),
        ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJCMSJ9.c2ln", "secret"),
        ("浙江省杭州市西湖区文三路138号东方大厦3栋502室", "address"),
        ("阳光小区5号楼2单元301", "address"),
        ("221B Baker Street, London NW1 6XE", "address"),
        ("Flat 4, 12 high street", "address"),
        ("742 Evergreen Terrace, Apt 3, Springfield, IL 62704", "address"),
    ],
)
def test_private_text_is_masked_in_either_language(private, kind):
    assert mask_text(f"Use {private} from now.") == f"Use [{kind}] from now."
    assert mask_text(f"请改成{private}，谢谢") == f"请改成[{kind}]，谢谢"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("my phone is 4155552671", "my phone is [phone]"),
        ("电话：62345678", "电话：[phone]"),
        ("tel13800138000", "tel[phone]"),
        ("卡号 6222 0212 3456 7890 123", "卡号 [card]"),
        ("passport E12345678", "passport E[id]"),
        ("13800138000 13900139000", "[phone] [phone]"),
        ("2027-01-04 13800138000", "2027-01-04 [phone]"),
        ("Authorization: Bearer abc.def-123456789", "Authorization: Bearer [secret]"),
        ("Api-Key AbCd1234.efgh5678ijkl", "Api-Key [secret]"),
        ("postgres://shop:hunter2@db/shop", "postgres://shop:[secret]@db/shop"),
        ("我的密码是abc12345。", "我的密码是[secret]。"),
    ],
)
def test_what_stands_around_a_value_helps_to_find_it(text, masked):
    assert mask_text(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "¥1,299.00, 13800138000.00 and 1299.00 - 100.00",
        "2027-01-04T11:20:24.123456+08:00",
        "04-01-2027 11:20",
        "订单 202701040001 和 3210987654321098765",
        "order 4111111111111111",
        "SF13800138000, 1Z999AA10123456784, 9400 1000 0000 0000 0000 00",
        "112-1234567-1234567",
        "550e8400-e29b-41d4-a716-013800138000",
        "It spent 3 days on the road. 2 items are on their way.",
        "我知道3号能到，包裹在路上",
        "2 @ 49.50 [returns.md#2]",
        "手机 12999.00 元",
    ],
)
def test_amounts_dates_and_order_numbers_are_spared(text):
    assert mask_text(text) == text


def test_known_numbers_are_spared_whatever_they_look_like():
    text = "13800138000, ORD-13700137000, 13900139000"
    keep = {"13800138000", "ORD-13700137000"}
    assert mask_text(text, keep=keep) == "13800138000, ORD-13700137000, [phone]"


@pytest.mark.parametrize(
    "key",
    [
        *("phone", "recipientPhone", "phone_number", "id_card", "address", "shipping_address"),
        *("address1", "E-Mail", "buyer_id", "recipient", "X-Api-Key", "收货地址", "手机号"),
    ],
)
def test_a_private_key_masks_whatever_it_holds(key):
    assert "Lei" not in str(mask({"order": [{key: {"text": "Li Lei"}}]}))


def test_ordinary_fields_are_untouched():
    step = {"name": "get_order", "id": "a.md#1", "prompt_tokens": 9, "hotel": "Ritz", "phone": None}
    assert mask(step) == step


def test_order_and_tracking_keys_are_spared():
    value = {"order_id": "13800138000", "tracking_number": 13900139000, "note": 13900139000}
    assert mask(value) == {**value, "note": "[phone]"}


def test_json_inside_a_string_is_masked_and_stays_json():
    inner = json.dumps({"address": "幸福里", "note": "电话\n13800138000"})
    masked = json.loads(mask({"arguments": inner})["arguments"])
    assert masked == {"address": "[address]", "note": "电话\n[phone]"}


def test_json_that_is_cut_short_within_prose_is_masked():
    text = 'Got {"order": {"order_id": "13800138000", "buyer_id": "B1", "address": "Rose Cott'
    assert mask(text) == (
        'Got {"order": {"order_id": "13800138000", "buyer_id": "[buyer]", "address": "[address]"'
    )


def test_exceptions_and_keys_are_masked():
    assert mask({"a@example.com": ValueError("bad 13800138000")}) == {"[email]": "bad [phone]"}


@quick
@given(prose, mobiles, prose)
def test_a_mobile_number_never_survives(before, mobile, after):
    text = before + mobile + after
    assert mobile not in str(mask([text, json.dumps({"note": text}), ValueError(text)]))


@quick
@given(st.from_regex(r"(4[0-9]|5[1-5]|62)[0-9]{13}", fullmatch=True))
def test_a_card_number_never_survives(digits):
    assert mask_text(f"pay {digits}{luhn.calc_check_digit(digits)}.") in (
        "pay [card].",
        "pay [id].",
    )


@quick
@given(st.decimals(min_value=0, max_value=10**9, places=2), st.datetimes())
def test_no_amount_or_time_is_masked(amount, moment):
    text = f"¥{amount} ({amount:,}) at {moment.isoformat()}"
    assert mask_text(text) == text


@quick
@given(
    st.recursive(
        st.none() | st.integers() | st.text() | mobiles,
        lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.just("phone"), inner),
        max_leaves=8,
    )
)
def test_masking_copies_and_is_stable(value):
    before = json.dumps(value)
    masked = mask(value)
    assert json.dumps(value) == before
    assert mask(masked) == masked


def test_a_number_spared_once_is_masked_where_it_is_not_known():
    assert mask(["13600136000"], keep={"13600136000"}) == ["13600136000"]
    assert mask({"order_id": "13600136000"}) == {"order_id": "13600136000"}
    assert mask(["13600136000"]) == ["[phone]"]
