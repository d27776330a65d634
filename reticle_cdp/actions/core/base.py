"""What an action's module fills in."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import ClassVar, Literal, get_type_hints

from ...browser.dom.refs import Located
from ...browser.input.aiming import Needs, Spot
from ...browser.input.fields import Expected
from ...browser.input.keys import Chord, modifier_bits
from ...browser.tab import Tab
from ...model.errors import bad_arguments
from ...model.page.actions import ActionArgs, Effect
from ...model.page.query import Query
from ...model.proof.evidence import Hindrance

ACTIONS: dict[str, type["Action"]] = {}


class Action:
    """A subclass is a kind of action. An instance is one use of it, with arguments that have been checked."""

    name: ClassVar[str]
    args: ActionArgs
    """To take new arguments, annotate this with a subclass that gives each of them a default."""
    needs: ClassVar[Needs] = Needs()
    element_optional: ClassVar[bool] = False
    """It may name no element, and then `perform_on_page` is called."""
    grammar: ClassVar[str] = ""
    """Its arguments as the tool descriptions show them, such as `{x,y}`."""
    verb: ClassVar[str] = ""
    """Its wording in the panel's transcript, if that is not its name."""
    roles: ClassVar[frozenset[str] | None] = None
    """The roles to suggest when a flow's element is lost. None means any."""
    uses_control: ClassVar[bool] = True
    """The control counts as exercised afterwards."""
    types_value: ClassVar[bool] = False
    """It enters `value` or `text`, which is a secret if the field is one."""
    names_key: ClassVar[bool] = False
    """Its `text` is a key name, which is a secret only if it is one character."""
    frame_bound: ClassVar[bool] = False
    """The app's listeners run with a later frame, not with the input."""
    aims_at_once: ClassVar[bool] = False
    """Aiming may share a round trip with the first reading of the page."""
    pointer: ClassVar[Literal["hover", "anywhere"] | None] = None
    """The pointer input that the panel must let through, if it is not a press on the element."""
    sets_off_control: bool = False
    """A control that looks destructive then needs `confirmDangerous`."""
    chords: Sequence[Chord] = ()
    """The keys that it will press, which the panel must not take for a person's."""
    unsent: frozenset[str] = frozenset()
    """The events that a person's edit would have brought and this one did not. The app may be waiting for one."""
    expected: Expected | None = None
    """Set it to have the control read back into the effect, once the action has settled."""
    unfinished: str | None = None
    """What went wrong, if `perform` stops here. While it is set, the action was not carried out and is `unknown`."""
    hindrance: Hindrance | None = None
    """What of ours may keep a claim from holding, though the action was carried out."""
    seconds: float = 0
    """How much longer than one input `perform` may take."""
    destination: Query | str | None = None
    """A second element, named by `args.target` or `args.toRef`. Aiming finds it and sets `drop`."""
    drop: Located | None = None

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls) and ACTIONS.setdefault(cls.name, cls) is not cls:
            raise TypeError(f"Two actions are named {cls.name}")

    @classmethod
    @cache
    def args_type(cls) -> type[ActionArgs]:
        declared: type[ActionArgs] = get_type_hints(cls)["args"]
        return declared

    def __init__(self, given: ActionArgs, project: Path) -> None:
        own = self.args_type()
        self.args = own(**{name: getattr(given, name) for name in own.__struct_fields__})
        self.project = project
        self.modifiers = modifier_bits(given.modifiers or [])
        self.sets_off_control &= given.button == "left"
        self.check()

    def check(self) -> None:
        """Raise `bad_arguments` if `self.args` will not do. It runs before the page is touched."""

    async def problem_with(self, element: Located) -> str | None:
        """Why an element that meets `needs` still cannot be used, such as "has no options". Aiming waits for it."""
        return None

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        raise NotImplementedError

    async def aim_at_page(self, tab: Tab) -> bool:
        """Get ready to act with no element, and say whether the input will go to a secret field."""
        await tab.documents()
        return False

    async def perform_on_page(self, tab: Tab) -> Effect:
        raise NotImplementedError

    def given_value(self, usual: Literal["value", "text"]) -> str | list[str]:
        """`args.value` or `args.text`: each is accepted in place of the other."""
        first, second = (self.args.text, self.args.value) if usual == "text" else (self.args.value, self.args.text)
        given = second if first is None else first
        if given is None:
            raise bad_arguments(f"{self.name} needs `args.{usual}`.")
        return given if isinstance(given, list) else str(given)

    def given_text(self, usual: Literal["value", "text"]) -> str:
        if isinstance(given := self.given_value(usual), list):
            raise bad_arguments(f"{self.name} takes one string, not a list.")
        return given
