from .controllers import PanelControllers as Desks  # TEMPORARY: remove this file

__all__ = ["Desks"]
