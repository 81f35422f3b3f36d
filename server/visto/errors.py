"""The ways in which Visto says no. Pages, the API and the socket each translate them for their reader."""


class Refused(Exception):
    """Raised by an action's handler to say that it definitely did nothing."""


class Problem(Exception):
    """Something that the caller can understand and correct. Raising it undoes the transaction."""

    status = 422
    code = "invalid"

    def __init__(self, detail: str, *, code: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.code


class Unauthorized(Problem):
    status = 401
    code = "unauthorized"


class Forbidden(Problem):
    status = 403
    code = "forbidden"


class NotFound(Problem):
    status = 404
    code = "not_found"


class Conflict(Problem):
    status = 409
    code = "conflict"


class RateLimited(Problem):
    status = 429
    code = "rate_limited"


class Unavailable(Problem):
    status = 503
    code = "unavailable"
