"""A form whose happy path works, and whose handling of a failure each test supplies."""

FORM = '<h1>Plants</h1><form><input id="plant" aria-label="Plant"><button id="add">Add</button></form><p id="out"></p>'
SENT = "if (!(await post('plants', {name: plant.value})).ok) throw new Error('refused');"
ADDED = {"kind": "text", "contains": "Added"}


def guarded(attempt, otherwise):
    return f"add.disabled = true; try {{ {attempt} }} catch {{ {otherwise} }} add.disabled = false"


HEALTHY = guarded(SENT + "plant.value = ''; say('Added')", "say('That did not work')")


def form_page(site, handler=HEALTHY, html=FORM, load=""):
    return site.page(html, f"on('form', 'submit', async event => {{ event.preventDefault(); {handler} }}); {load}")


def open_form(reticle, site, *args, **parts):
    reticle.navigate(url=form_page(site, *args, **parts))
    reticle.act(target={"label": "Plant"}, action="fill", args={"value": "Maidenhair fern"})


def outcomes(result):
    return {trial["fault"]: trial["outcome"] for trial in result["faults"]}
