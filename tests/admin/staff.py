from django.contrib.auth.models import Group, Permission, User
from django.test import Client


def url_of(record):
    return f"/admin/{record._meta.app_label}/{record._meta.model_name}/{record.pk}"


class Staff:
    """Somebody who is signed in to the admin."""

    def __init__(self, user):
        self.client = Client()
        self.client.force_login(user)

    @classmethod
    def who_may(cls, *codenames):
        user = User.objects.create(username=f"clerk{User.objects.count()}", is_staff=True)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        return cls(user)

    @classmethod
    def in_role(cls, role):
        user = User.objects.create(username=f"clerk{User.objects.count()}", is_staff=True)
        user.groups.add(Group.objects.get(name=role))
        return cls(user)

    def get(self, path, **query):
        return self.client.get(f"/admin/{path}/", query)

    def post(self, path, **fields):
        return self.client.post(f"/admin/{path}/", fields, follow=True)

    def rows(self, path, **query):
        return self.get(path, **query).context["page"].rows

    def open(self, record, **query):
        return self.client.get(f"{url_of(record)}/change/", query)

    def reveal(self, record):
        return self.client.post(f"{url_of(record)}/reveal/")

    def buttons(self, record):
        return [control["operation"].name for control in self.open(record).context["controls"]]

    def press(self, name, record, *, page=None, **fields):
        """Press a button on the record's page, or on a `page` that was opened earlier."""
        fields["seen"] = (page or self.open(record)).context["stamp"]
        response = self.client.post(f"{url_of(record)}/do/{name}/", fields, follow=True)
        record.refresh_from_db()
        return response


def settings_page(staff):
    """The fields that a browser would send from the page as it is now."""
    shown = staff.get("tools/shop").context["form"].initial
    return shown | {f"initial-{name}": value for name, value in shown.items()}
