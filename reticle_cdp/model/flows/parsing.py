from ...workspace.formats.parsing import *  # noqa: F403  # TEMPORARY
