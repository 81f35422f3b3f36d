"""What roles and permissions are called on screens."""

from visto.i18n import N_, Words
from visto.team import Permission

_ROLES = {"owner": N_("Owner"), "admin": N_("Admin"), "editor": N_("Editor"), "viewer": N_("Viewer")}
_PERMISSIONS = {
    Permission.READ: N_("Read conversations"),
    Permission.FILE: N_("File requests"),
    Permission.REPLY: N_("Reply to visitors"),
    Permission.DECIDE: N_("Decide requests"),
    Permission.EDIT_ACTIONS: N_("Edit actions"),
    Permission.EDIT_KNOWLEDGE: N_("Edit knowledge"),
    Permission.AUDIT: N_("Read the audit log"),
    Permission.MANAGE_MEMBERS: N_("Manage members"),
    Permission.ERASE: N_("Erase conversations"),
    Permission.TEST_AS_CUSTOMER: N_("Chat as a test customer"),
    Permission.MANAGE_OWNERS: N_("Change owners"),
}


def role(name: str, words: Words) -> str:
    return words.gettext(_ROLES[name]) if name in _ROLES else name


def permissions(granted: frozenset[Permission], words: Words) -> list[str]:
    return [words.gettext(_PERMISSIONS[permission]) for permission in Permission if permission in granted]
