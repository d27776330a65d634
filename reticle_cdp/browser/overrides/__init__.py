"""Overrides of a tab's normal behaviour: mocked replies, a frozen clock, another viewport."""

from .interception import Fail, Fulfil, Rule, intercepting, set_mocks

__all__ = ["Fail", "Fulfil", "Rule", "intercepting", "set_mocks"]
