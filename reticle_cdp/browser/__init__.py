"""Tabs, frames, input, navigation, dialogs and overrides."""
