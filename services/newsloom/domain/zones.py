"""Time zones, and the days that times fall on in them."""

from datetime import UTC, date, datetime, time, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from newsloom.domain.errors import UserError
from newsloom.domain.times import DAY_MS, to_ms

_EPOCH_DAY = date(1970, 1, 1).toordinal()


def zone_named(name: str) -> tzinfo:
    if name.upper() == "UTC":
        return UTC
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UserError(f"{name!r} is not a time zone; use a name such as Europe/Paris") from None


def days_of(times: NDArray[np.int64], zone: tzinfo) -> NDArray[np.int64]:
    """As `date.toordinal` numbers them. A date alone is UTC midnight, and is that day anywhere."""
    in_utc = np.clip(times // DAY_MS + _EPOCH_DAY, 2, date.max.toordinal() - 1)
    near = np.unique(np.unique(in_utc)[:, None] + [-1, 0, 1])
    midnights = [to_ms(datetime.combine(date.fromordinal(day), time(), zone)) for day in near]
    local = near[np.maximum(np.searchsorted(midnights, times, "right") - 1, 0)]
    return np.where(times % DAY_MS == 0, in_utc, local)
