"""A role is a set of permissions."""

from enum import StrEnum

from visto.config.values import Settings


class Permission(StrEnum):
    READ = "read"
    FILE = "file"
    REPLY = "reply"
    DECIDE = "decide"
    EDIT_ACTIONS = "edit_actions"
    AUDIT = "audit"
    MANAGE_MEMBERS = "manage_members"
    ERASE = "erase"
    MANAGE_OWNERS = "manage_owners"


_IMPLIED = {
    Permission.REPLY: {Permission.FILE},
    # Whoever may edit an action could switch its approval off, so they may as well decide.
    Permission.EDIT_ACTIONS: {Permission.DECIDE},
    Permission.MANAGE_OWNERS: {Permission.MANAGE_MEMBERS},
}


class Role(Settings):
    permissions: frozenset[Permission]

    @property
    def grants(self) -> frozenset[Permission]:
        return self.permissions.union(*(_IMPLIED.get(permission, ()) for permission in self.permissions))


_EDITOR = frozenset({Permission.READ, Permission.REPLY, Permission.EDIT_ACTIONS, Permission.AUDIT})
BUILT_IN = {
    "owner": Role(permissions=frozenset(Permission)),
    "admin": Role(permissions=_EDITOR | {Permission.MANAGE_MEMBERS, Permission.ERASE}),
    "editor": Role(permissions=_EDITOR),
    "viewer": Role(permissions=frozenset({Permission.READ})),
}
