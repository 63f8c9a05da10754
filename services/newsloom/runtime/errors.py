"""Why a call was refused, in terms that gRPC and HTTP can both express."""

from newsloom.domain.errors import UserError


class NotFound(UserError):
    """No such channel, thread or article."""


class Conflict(UserError):
    """The name is taken."""


class TooCostly(UserError):
    """The request is past a stated limit."""


class Unavailable(UserError):
    """The same request may work later."""


class Unauthenticated(UserError):
    """The token is missing or wrong."""


class Forbidden(UserError):
    """The caller may not do this."""


# The gRPC code's name and the HTTP status. The most general comes last.
STATUSES: dict[type[UserError], tuple[str, int]] = {
    NotFound: ("NOT_FOUND", 404),
    Conflict: ("ALREADY_EXISTS", 409),
    TooCostly: ("RESOURCE_EXHAUSTED", 413),
    Unavailable: ("UNAVAILABLE", 503),
    Unauthenticated: ("UNAUTHENTICATED", 401),
    Forbidden: ("PERMISSION_DENIED", 403),
    UserError: ("INVALID_ARGUMENT", 400),
}


def grpc_code_name(error: UserError) -> str:
    return next(name for kind, (name, _) in STATUSES.items() if isinstance(error, kind))


def http_status(error: UserError) -> int:
    return next(status for kind, (_, status) in STATUSES.items() if isinstance(error, kind))
