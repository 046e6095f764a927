from django.db import models
from django.utils.translation import gettext_lazy as _

from tools.masking import mask_text
from tools.models import ShopOwned


class Buyer(ShopOwned):
    """What the agent remembers of a signed-in buyer. The shop's own system owns the account."""

    buyer_id = models.CharField(_("buyer"), max_length=128)
    # A `conversations.memory.profile.Profile`.
    profile = models.JSONField(default=dict)
    last_seen_at = models.DateTimeField(_("last active"))

    class Meta:
        verbose_name = _("buyer")
        verbose_name_plural = _("buyers")
        default_permissions = ("view",)
        permissions = [("forget_buyer", "Can erase what the agent remembers of a buyer")]
        constraints = [
            models.UniqueConstraint(fields=["buyer_id", "shop"], name="one_profile_per_buyer"),
            models.CheckConstraint(condition=~models.Q(buyer_id=""), name="guests_have_no_profile"),
        ]
        indexes = [models.Index(fields=["shop", "-last_seen_at"])]

    def __str__(self) -> str:
        # Some shops use an e-mail address or a phone number as the id.
        masked = mask_text(self.buyer_id)
        return masked if masked == self.buyer_id else f"{masked} #{self.pk}"
