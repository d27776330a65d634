"""Which calls count as verifying the app, in telemetry and for the stop hook."""

from msgspec import Struct

from ..tools.driving.act import StepsArgs


def is_verification(args: Struct | None) -> bool:
    """Of a call that gave a verdict. Steps that expect nothing are only a way to act."""
    return not isinstance(args, StepsArgs) or any(step.expect for step in args.steps)
