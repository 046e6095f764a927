from django.db import models

from tools.models import Shop


class Sandbox(models.Model):
    """A throwaway shop, and the time after which nothing can need it."""

    shop = models.OneToOneField(Shop, models.CASCADE, primary_key=True, related_name="+")
    buyer_id = models.CharField(max_length=128, blank=True)
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.shop_id
