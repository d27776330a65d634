from ..screenshots import capture as capture  # TEMPORARY: remove this folder
