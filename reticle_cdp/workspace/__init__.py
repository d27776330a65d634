"""Files under a project's `.reticle/` folder."""
