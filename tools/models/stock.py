from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.models.shops import ShopOwned


class StockItem(ShopOwned):
    sku = models.CharField(_("SKU"), max_length=200)
    title = models.CharField(_("title"), max_length=500)
    quantity = models.PositiveIntegerField(_("quantity"))

    class Meta:
        verbose_name = _("stock item")
        verbose_name_plural = _("stock")
        constraints = [models.UniqueConstraint(fields=["sku", "shop"], name="one_item_per_sku")]

    def __str__(self) -> str:
        return self.title
