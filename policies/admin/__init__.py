from policies.admin.synonyms import SynonymGroupAdmin
from policies.admin.versions import PolicyVersionAdmin

__all__ = ["PolicyVersionAdmin", "SynonymGroupAdmin"]
