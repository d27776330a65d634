"""reticle_session: the agent's side of the panel."""

from typing import Annotated, Literal

from msgspec import Meta, to_builtins

from ...engine.call import Call
from ...engine.control.controller import PanelController, State, strictest
from ...engine.control.controllers import PanelControllers
from ...engine.control.delivery import Verbatim
from ...engine.control.marks import Mark
from ...engine.control.observer import HINTS, PanelObserver
from ...model.errors import Code, ReticleError
from ...model.wire import Wire
from ..operation import Needs, NoArguments, Operation

# The panel shows the first thousand characters.
Text = Annotated[str, Meta(max_length=10_000)]


class EndArgs(Wire):
    summary: Text | None = None


class ReviewArgs(Wire):
    resolve: Text | None = None
    all: bool = False


class NarrateArgs(Wire):
    text: Annotated[str, Meta(min_length=1, max_length=10_000)]


class YieldArgs(Wire):
    mode: Literal["waiting", "ask"] = "waiting"
    note: Text | None = None


class Standing(Wire):
    ok: bool
    state: State
    hint: str | None = None


class Shown(Wire):
    ok: bool
    shown: bool
    """False where there is no panel, and so nobody to read it."""


class Message(Wire):
    text: str


class Messages(Wire):
    messages: list[Message]


class Review(Wire):
    marks: list[Mark]
    resolved: str | None = None


def _showing(call: Call) -> PanelController | None:
    return call.services.state(PanelControllers).showing(call)


@Operation("session", "end", retired="end_session", drives=False, needs=Needs.MAYBE_TAB)
async def end(call: Call, args: EndArgs) -> Standing:
    """End the session, and show the person a summary."""
    if controller := _showing(call):
        controller.end_by_agent(args.summary)
    return Standing(True, State.ENDED)


@Operation("session", "resume", retired="resume", drives=False, needs=Needs.MAYBE_TAB)
async def resume(call: Call, args: NoArguments) -> Standing:
    """Lift a pause, once you have read its guidance."""
    controllers = call.services.state(PanelControllers)
    for controller in {*controllers.stopping(call), *filter(None, [controllers.showing(call)])}:
        controller.resume_by_agent()
    state = strictest(controllers.stopping(call))
    return Standing(state is State.ACTIVE, state, HINTS.get(state))


@Operation("session", "messages", retired="messages", drives=False, needs=Needs.MAYBE_TAB)
async def messages(call: Call, args: NoArguments) -> Messages:
    """Take the messages that the person has sent."""
    call.shared(Verbatim).wants_messages = True
    return Messages([])


@Operation("session", "review", retired="review", drives=False, needs=Needs.TAB)
async def review(call: Call, args: ReviewArgs) -> Review:
    """List the bugs that the person flagged, or resolve one."""
    controller = call.services.state(PanelControllers).at(call.tab)
    if controller is None:
        if args.resolve is None:
            return Review([])
        raise ReticleError(
            Code.NOT_FOUND,
            "The panel is off, so nothing has been flagged.",
            "Use a visible browser, or start the daemon with --present.",
        )
    if args.resolve is not None:
        controller.marks.resolve(args.resolve)
    marks, mask = await controller.marks.listed(resolved_too=args.all), call.services.redactor.value
    call.shared(Verbatim).fields["marks"] = [mask(to_builtins(mark)) | {"note": mark.note} for mark in marks]
    controller.inbox.mark_read(letter for letter in controller.inbox.unread if letter.flag)
    return Review(marks, args.resolve)


@Operation("session", "narrate", retired="narrate", drives=False, needs=Needs.MAYBE_TAB)
async def narrate(call: Call, args: NarrateArgs) -> Shown:
    """Show the person a line about what you are doing."""
    if controller := _showing(call):
        controller.stop_waiting()
        controller.log("agent", args.text)
    return Shown(True, controller is not None)


@Operation("session", "yield", retired="yield", drives=False, needs=Needs.MAYBE_TAB)
async def yield_(call: Call, args: YieldArgs) -> Shown:
    """Show that you are waiting, or ask the person a question."""
    if controller := _showing(call):
        controller.wait(args.note, asks=args.mode == "ask")
    return Shown(True, controller is not None)


OBSERVERS = [PanelObserver]
