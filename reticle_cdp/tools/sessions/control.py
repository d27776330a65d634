"""reticle_session: the agent's side of the panel."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ...engine.call import Call
from ...engine.control import Desk, Desks, Mark, State, Steering
from ...engine.control.steering import HINTS, strictest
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


def _watching(call: Call) -> Desk | None:
    return call.services.state(Desks).watching(call)


async def end(call: Call, args: EndArgs) -> Standing:
    if desk := _watching(call):
        desk.end_by_agent(args.summary)
    return Standing(True, State.ENDED)


async def resume(call: Call, args: NoArguments) -> Standing:
    desks = call.services.state(Desks)
    for desk in {*desks.stopping(call), *filter(None, [desks.watching(call)])}:
        desk.resume_by_agent()
    state = strictest(desks.stopping(call))
    return Standing(state is State.ACTIVE, state, HINTS.get(state))


async def messages(call: Call, args: NoArguments) -> Messages:
    desks = call.services.state(Desks).used_by(call)
    heard = [desk for desk in desks if call.session in (None, desk.tab) or desk.stops_drives]
    return Messages([Message(text) for desk in heard for text in desk.take_messages()])


async def review(call: Call, args: ReviewArgs) -> Review:
    desk = call.services.state(Desks).at(call.tab)
    if desk is None:
        if args.resolve is None:
            return Review([])
        raise ReticleError(
            Code.NOT_FOUND,
            "The panel is off, so nothing has been flagged.",
            "Use a visible browser, or start the daemon with --present.",
        )
    if args.resolve is not None:
        desk.marks.resolve(args.resolve)
    return Review(await desk.marks.listed(resolved_too=args.all), args.resolve)


async def narrate(call: Call, args: NarrateArgs) -> Shown:
    if desk := _watching(call):
        desk.stop_waiting()
        desk.say("agent", args.text)
    return Shown(True, desk is not None)


async def yield_(call: Call, args: YieldArgs) -> Shown:
    if desk := _watching(call):
        desk.wait(args.note, asks=args.mode == "ask")
    return Shown(True, desk is not None)


def _operation(
    action: str, summary: str, args: type[Wire], result: type[Struct], handler: Callable[[Call, Any], Awaitable[Any]]
) -> Operation:
    return Operation(
        tool="session",
        action=action,
        retired="end_session" if action == "end" else action,
        summary=summary,
        args=args,
        result=result,
        handler=handler,
        drives=False,
        needs=Needs.TAB if action == "review" else Needs.MAYBE_TAB,
    )


OBSERVERS = [Steering]
OPERATIONS = [
    _operation("end", "End the session, and show the person a summary.", EndArgs, Standing, end),
    _operation("resume", "Lift a pause, once you have read its guidance.", NoArguments, Standing, resume),
    _operation("messages", "Take the messages that the person has sent.", NoArguments, Messages, messages),
    _operation("review", "List the bugs that the person flagged, or resolve one.", ReviewArgs, Review, review),
    _operation("narrate", "Show the person a line about what you are doing.", NarrateArgs, Shown, narrate),
    _operation("yield", "Show that you are waiting, or ask the person a question.", YieldArgs, Shown, yield_),
]
