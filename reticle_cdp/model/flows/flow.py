from ...workspace.formats.flow import *  # noqa: F403  # TEMPORARY
