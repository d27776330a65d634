from ..claims.values import *  # noqa: F403  # TEMPORARY
