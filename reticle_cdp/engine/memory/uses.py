"""Which of a tab's controls have been used."""

from ...model.page.actions import Action
from ...model.support.hosts import endpoint_of
from ...model.support.recent import Recent
from ..call import CallRecord, Observer

MOST_REMEMBERED = 5000
_PASSING = (Action.HOVER, Action.FOCUS, Action.BLUR, Action.SCROLL, Action.SCROLL_INTO_VIEW)


class Used(Recent[object, None]):
    """Refs, and for the next load, each control's page, role and name."""

    def __init__(self) -> None:
        super().__init__(MOST_REMEMBERED)


class UseCounter(Observer):
    def called(self, record: CallRecord) -> None:
        action = record.call.proof.action if record.call.proof else None
        if action and action.element and action.effect.dispatched and action.gesture.action not in _PASSING:
            used, element = record.call.tab.state(Used), action.element
            used.put(element.ref, None)
            used.put((endpoint_of(action.url), element.role, element.name), None)
