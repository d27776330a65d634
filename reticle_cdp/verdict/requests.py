from ..claims.requests import *  # noqa: F403  # TEMPORARY
