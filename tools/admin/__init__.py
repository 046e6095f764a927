from tools.admin import changes, orders, photos, refunds, tickets

__all__ = ["changes", "orders", "photos", "refunds", "tickets"]
