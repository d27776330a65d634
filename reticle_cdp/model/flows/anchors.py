from ...workspace.formats.anchors import *  # noqa: F403  # TEMPORARY
