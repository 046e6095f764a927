from django.test import Client

from tests.admin.staff import Staff, settings_page
from tests.factories import STAFF
from tools.models import ApiKey, AuditEntry, Shop, StockItem
from tools.shops import set_mode


def test_limits_are_typed_in_major_units_and_the_change_is_audited(staff):
    staff.post("tools/shop", **settings_page(staff) | {"order_limit": "250.50", "mode": "review"})

    assert (Shop.live().order_limit, Shop.live().mode) == (250_50, "review")
    trail = staff.get("tools/auditentry").text
    assert "500.00 → 250.50" in trail
    assert "→ Review everything" in trail


def test_a_limit_that_would_need_rounding_is_refused(staff):
    page = staff.post("tools/shop", **settings_page(staff) | {"order_limit": "1.005"})

    assert "more decimals than CNY allows" in page.text
    assert Shop.live().order_limit == 500_00


def test_an_old_settings_page_does_not_undo_read_only(staff, shop):
    old_page = settings_page(staff)
    set_mode(shop=shop, mode="read_only", actor=STAFF)

    staff.post("tools/shop", **old_page | {"name": "Pinewood"})

    assert (Shop.live().name, Shop.live().mode) == ("Pinewood", "read_only")


def test_viewing_the_settings_does_not_allow_changing_them(shop):
    clerk = Staff.who_may("view_shop")

    assert clerk.post("tools/shop", **settings_page(clerk)).status_code == 403


def test_a_key_is_shown_once_and_works_until_it_is_revoked(staff):
    secret = staff.post("tools/apikey/new", name="erp", scopes=["refunds"]).context["secret"]
    erp, key = Client(headers={"Authorization": f"Api-Key {secret}"}), ApiKey.objects.get()
    assert erp.get("/api/refunds").status_code == 200

    listed = staff.get("tools/apikey").text
    assert secret not in listed
    assert key.hashed_key not in listed

    staff.post(f"tools/apikey/{key.prefix}/do/revoke")
    assert erp.get("/api/refunds").status_code == 401
    assert AuditEntry.objects.get(action="key_revoked").actor_name == "admin"


def test_viewing_keys_does_not_allow_making_one(shop):
    answer = Staff.who_may("view_apikey").post("tools/apikey/new", name="x", scopes=["refunds"])

    assert answer.status_code == 403


def test_stock_is_edited_and_a_sku_is_listed_once(staff):
    staff.post("tools/stockitem/add", sku="K1", title="Kettle", quantity=3)
    again = staff.post("tools/stockitem/add", sku="K1", title="Other", quantity=1)
    item = StockItem.objects.get()
    staff.post(f"tools/stockitem/{item.pk}/change", sku="K1", title="Kettle", quantity=7)

    assert "already on the list" in again.text
    assert [row.quantity for row in staff.rows("tools/stockitem", q="kett")] == [7]


def test_opening_hours_are_set_and_audited(staff):
    hours = {"opening_days": [0, 5], "opens_at": "08:30"}

    staff.post("tools/shop", **settings_page(staff) | hours)

    assert (Shop.live().opening_days, str(Shop.live().opens_at)) == ([0, 5], "08:30:00")
    assert "→ Monday, Saturday" in staff.get("tools/auditentry").text
