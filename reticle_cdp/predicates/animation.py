"""An animation or a transition ran."""

from ..claims.events import EventClaim, Search
from ..claims.outcome import Outcome
from ..model.proof.events import Animation
from ..model.proof.evidence import Channel, Evidence
from ..model.support.printing import clip


class AnimationClaim(EventClaim, tag="animation"):
    name: str | None = None
    target: str | None = None
    completed: bool | None = None

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        def fits(animation: Animation) -> bool:
            named = self.name in (None, animation.name) and (self.target is None or self.target in animation.targets)
            return named and (animation.completed or not self.completed)

        def name(animation: Animation) -> str:
            return f"animation {clip(animation.name)} {'completed' if animation.completed else 'started'}"

        animations = self.in_window(evidence.animations, evidence)
        seen = ", ".join(map(name, animations[-3:]))
        nothing = "no matching animation" + (f" (seen: {seen})" if seen else "")
        ended = [animation for animation in animations if animation.completed and fits(animation)]
        if self.completed is False and ended:
            return Outcome(False, (name(ended[0]),), firm=True)
        return Search[Animation](animations, (Channel.ANIMATIONS,), fits, name, nothing).judge(evidence)
