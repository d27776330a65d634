from ...workspace.formats.runs import *  # noqa: F403  # TEMPORARY
