"""Evidence made by hand, for tests of the pure rules."""

from reticle_cdp.model.proof.events import Ending, Log, Request, Route
from reticle_cdp.model.proof.evidence import Channel, Coverage, Evidence
from reticle_cdp.model.proof.facts import Fact
from reticle_cdp.model.proof.records import Attribution, CallSite
from reticle_cdp.model.wire import decode
from reticle_cdp.predicates import Predicate
from reticle_cdp.verdict.decide import decide
from reticle_cdp.verdict.questions import questions
from tests.support.claims import text

APP = "http://localhost:3000"
WHOLE = dict.fromkeys(Channel, Coverage.OBSERVED)
YES, NO = Fact(found=True, value=1), Fact(value=0)
OPEN = {"status": None, "ending": None, "answered_seq": None}
THERE = {"kind": "route", "pathname": "/edit"}
MOVED = {"app_url": APP + "/edit", "routes": (Route(seq=5, url=APP + "/edit", previous=APP + "/"),)}
SHELL = "<!doctype html><div id=root></div><script src=/main.js></script>"
SIGN_IN = {"hops": (302,), "final_url": APP + "/login"}
GONE_MILK = text("Milk", absent=True)


def sent(seq=10, status=200, url=APP + "/api/save", **fields):
    usual = {"method": "POST", "body": "{}", "ending": Ending.FINISHED, "answered_seq": seq + 1}
    return Request(seq=seq, url=url, status=status, **usual | {"attribution": Attribution.ACTION} | fields)


def window(claim, *requests, before=NO, during=(), after=YES, **fields):
    """The claim, decoded, and an action's evidence in which each of its questions has the same answer."""
    predicate = claim and decode(claim, Predicate)

    def reading(fact):
        return dict.fromkeys(questions(predicate), fact)

    readings = {"before": before and reading(before), "during": tuple(map(reading, during)), "after": reading(after)}
    usual = {"app_url": APP + "/", "coverage": WHOLE, "acted": True, "settled": True, "requests": requests}
    return predicate, Evidence(**usual | readings | fields)


def judge(*args, **fields):
    return decide(*window(*args, **fields))


def thrown(text="TypeError: null", script=APP + "/main.js", **fields):
    return {"logs": (Log(seq=6, level="error", text=text, uncaught=True, stack=(CallSite(script, 0, 0),), **fields),)}


def read(seq=10, status=500, path="/api/list", **fields):
    return sent(seq, status, path if "//" in path else APP + path, method="GET", **fields)


def page(body, status=200, **fields):
    return sent(status=status, content_type="text/html", body=body, **fields)
