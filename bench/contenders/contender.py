from abc import ABC, abstractmethod
from contextlib import AsyncExitStack
from typing import ClassVar


class Contender(ABC):
    """Each job checks its own answer, and raises `WrongAnswer` if it was not done."""

    name: ClassVar[str]

    def __init__(self, stack: AsyncExitStack) -> None:
        self.stack = stack

    @abstractmethod
    async def attach(self, endpoint: str) -> None: ...

    @abstractmethod
    async def load(self, url: str) -> None: ...

    @abstractmethod
    async def look(self) -> str:
        """The page, as an agent would be shown it."""

    @abstractmethod
    async def find(self, button: str) -> None:
        """Get hold of the one button with this name."""

    @abstractmethod
    async def prove_save(self, nth: int) -> None:
        """Click Save for the nth time since the load. Prove one successful POST, the text and a clean console."""
