"""The bundled shop, its switchable bugs, and the tour that `reticle-cdp demo` gives of them."""
