"""The actions, one module each. `core` finds every subclass of `Action` here that sets `name`."""
