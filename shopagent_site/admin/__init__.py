"""Staff and roles, an audit entry for each edit, and none of the libraries' own tables."""

from importlib import import_module

from django.contrib import admin
from django.contrib.auth.models import Group, User
from django_q import admin as queue_admin
from rest_framework_api_key import admin as key_admin

from conversations.models import IntentExample, ReplyWording
from policies.models import PolicyVersion, SynonymGroup
from shopagent_site.admin.audited import Audited
from shopagent_site.admin.privacy import PrivacyAdmin
from shopagent_site.admin.roles import RoleAdmin
from shopagent_site.admin.staff import StaffAdmin
from tools.models import Erasure

# A schedule can name any Python function, so whoever could edit one could run code on the server.
admin.site.unregister(
    [queue_admin.Schedule, queue_admin.Success, queue_admin.Failure, queue_admin.OrmQ]
)
admin.site.unregister([User, Group, key_admin.APIKey])
admin.site.register(User, StaffAdmin)
admin.site.register(Group, RoleAdmin)
admin.site.register(Erasure, PrivacyAdmin)

# These change what the agent says and does. Policies know nothing of the audit trail themselves.
for model in (PolicyVersion, SynonymGroup, IntentExample, ReplyWording):
    import_module(f"{model._meta.app_label}.admin")
    pages = type(admin.site.get_model_admin(model))
    admin.site.unregister(model)
    admin.site.register(model, type(pages.__name__, (Audited, pages), {}))
