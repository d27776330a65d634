"""Human control: what a person sees of the agent's work, and how they steer it."""

from .desk import Desk, State
from .desks import Desks
from .marks import Mark
from .steering import Steering

__all__ = ["Desk", "Desks", "Mark", "State", "Steering"]
