# TEMPORARY
from ..claims.claim import Claim as Claim
from ..claims.claim import leaves as leaves
from ..claims.claim import signed_leaves as signed_leaves
from ..claims.events import EventClaim as EventClaim
from ..claims.page import PageClaim as PageClaim
from ..model.proof.events import Cursor as Cursor
from ..model.proof.events import Level as Level
from ..predicates import MAX_PARTS as MAX_PARTS
from ..predicates import AllOf as AllOf
from ..predicates import AnyOf as AnyOf
from ..predicates import Not as Not
from ..predicates import Predicate as Predicate
from ..predicates.animation import AnimationClaim as AnimationClaim
from ..predicates.compare import CompareClaim as CompareClaim
from ..predicates.compare import StateSide as StateSide
from ..predicates.net import NetClaim as NetClaim
from ..predicates.settled import SettledClaim as SettledClaim
from ..predicates.signal import SignalClaim as SignalClaim
from ..predicates.state import StateClaim as StateClaim
from ..predicates.storage import StorageClaim as StorageClaim

Leaf = Claim
