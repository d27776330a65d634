"""Short ways to write predicates."""


def text(contains, **fields):
    return {"kind": "text", "contains": contains, **fields}


def net(url="/api/save", method="POST", **fields):
    return {"kind": "net", "method": method, "urlContains": url, **fields}


def element(**fields):
    return {"kind": "element", **fields}


def all_of(*predicates):
    return {"kind": "allOf", "predicates": list(predicates)}


def any_of(*predicates):
    return {"kind": "anyOf", "predicates": list(predicates)}


def not_(predicate):
    return {"kind": "not", "predicate": predicate}


SAVED = text("Saved")
ONCE = net(count=1)
CLEAN = {"kind": "console", "level": "error", "absent": True}
