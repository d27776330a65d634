"""What counts as shown. Each page holds many cases, as a page costs far more than a question."""

import pytest

from tests.support.claims import all_of, any_of, element, text

BOX = "width:200px;height:40px"
FAR = "<div style='height:300px;width:900px'></div>"
FLIP = "position:absolute;inset:0;backface-visibility:hidden"
CARD = f"{BOX};position:relative;transform-style:preserve-3d"
FIXED = "position:fixed;top:0;left:0"


def inside(outer, own="", before=""):
    """`@` marks the element under test, which gets its case's name as text and as test id."""
    return f"<div style='{outer}'>{before}<p @ style='margin:0;{own}'>@@</p></div>"


SHOWN = {
    "plain": inside(""),
    "scrolled to": inside(f"{BOX};overflow:auto", before=FAR),
    "scroller in a clip": f"<div style='{BOX};overflow:hidden'>{inside(f'{BOX};overflow:auto', before=FAR)}</div>",
    "scroller from the right": inside(f"{BOX};overflow:auto;direction:rtl", "width:150px;margin-right:600px"),
    "scroller from the bottom": inside(f"{BOX};overflow:auto;display:flex;flex-direction:column-reverse",
                                       before="<hr style='flex:0 0 300px'>"),
    "inverted chat": inside(f"{BOX};overflow:auto;transform:scaleY(-1)", "transform:scaleY(-1)", FAR),
    "scaled scroller": inside(f"{BOX};overflow:auto;scale:2;transform-origin:0 0", before=FAR),
    "virtual row": inside(f"{BOX};overflow:auto;position:relative;contain:strict",
                          "position:absolute;top:0;transform:translateY(200px)", FAR),
    "ellipsis": f"<div style='{BOX};overflow:hidden;white-space:nowrap;text-overflow:ellipsis'>"
                f"{'word ' * 30}<b @>@@</b></div>",
    "escapes a static clip": inside("height:0;overflow:hidden", "position:absolute"),
    "fixed escapes a clip": inside("height:0;overflow:hidden;position:relative", FIXED),
    "overflows no height": inside("height:0"),
    "partly clipped": inside("height:10px;overflow:hidden"),
    "one axis clipped": inside("height:0;overflow-x:clip"),
    "gradient ink": inside("background:linear-gradient(red,blue);background-clip:text", "color:transparent"),
    "stroke": inside("", "color:transparent;-webkit-text-stroke:1px red"),
    "shadow": inside("", "color:transparent;text-shadow:0 0 1px red"),
    "black": inside("", "color:rgb(0,0,0)"),
    "front face": inside(CARD, FLIP),
    "back face, turned": inside(f"{CARD};transform:rotateY(180deg)", f"{FLIP};transform:rotateY(180deg)"),
    "back of a one-sided card": inside(f"{CARD};rotate:y 180deg;backface-visibility:hidden", f"{FLIP};rotate:y 180deg"),
    "mirrored": inside("", "transform:scaleX(-1);backface-visibility:hidden"),
    "rounded": inside("clip-path:inset(0 calc(1% - 2px) round 4px)"),
    "slanted": inside("clip-path:polygon(0 0,100% 0,90% 100%,0 100%)"),
    "circle": inside("clip-path:circle(150% at 0 0)"),
    "path": inside('clip-path:path("M0 0H900V90H0Z")'),
    "line in a chart": "<svg><clipPath id=c><rect width=300 height=150 /></clipPath><g @ clip-path=url(#c)>"
                       "<path d='M0 0V99H290' fill=none stroke=red /><text x=5 y=15>@@</text></g></svg>",
    "top layer": "<div style='height:0;overflow:hidden;opacity:0;scale:1'><p @ popover=manual>@@</p></div>",
    "contents": inside("display:contents;overflow:hidden"),
    "svg": "<svg height=30><text @ y=20 style='color:transparent'>@@</text></svg>",
    "slotted in a scroller": f"<div style='{BOX};overflow:hidden;position:relative'><div><template shadowrootmode=open>"
    f"<div style='{BOX};overflow:auto;position:relative'><slot></slot></div></template>"
    "<p @ style='position:absolute;top:300px'>@@</p></div></div>",
    "not rendered yet": "<div style='height:5000px'></div>" + inside("content-visibility:auto", before=FAR),
}  # fmt: skip
HIDDEN = {
    "clipped below": inside(f"{BOX};overflow:hidden", before=FAR),
    "next slide": inside(f"{BOX};overflow:clip;display:flex", "flex:0 0 100%", "<i style='flex:0 0 100%'></i>"),
    "clipped across a scroller": inside(f"{BOX};overflow:hidden auto", "margin-left:300px;width:200px"),
    "before a scroller's start": inside(f"{BOX};overflow:auto", "margin-top:-60px").replace("</div>", f"{FAR}</div>"),
    "scroller clipped away": f"<div style='{BOX};overflow:hidden'>{FAR}{inside(f'{BOX};overflow:auto')}</div>",
    "contained": inside(f"{BOX};contain:paint", before=FAR),
    "collapsed": inside("max-height:0;overflow:hidden"),
    "collapsed, with a border": inside("height:0;overflow:hidden;border:5px solid"),
    "collapsed row": f"<div style='display:grid;grid-template-rows:0fr'>{inside('overflow:hidden')}</div>",
    "fixed in a transformed clip": inside("height:0;overflow:hidden;translate:0 1px", FIXED),
    "for screen readers": inside("", "position:absolute;width:1px;height:1px;overflow:hidden;white-space:nowrap"),
    "clip rect": inside("", "position:absolute;clip:rect(0 0 0 0)"),
    "inset": inside("clip-path:inset(0 100% 0 0)"),
    "inset over fixed": inside("clip-path:inset(50%)", FIXED),
    "no circle": inside("clip-path:circle(0)"),
    "flat polygon": inside("clip-path:polygon(0 0,100% 0,100% 0,0 0)"),
    "empty path": inside(f'{FIXED};clip-path:path("M0 0Z")'),
    "above the page": inside("", "position:absolute;top:0;transform:translateY(-100%)"),
    "left of the page": inside("", "position:relative;left:-300px;width:200px"),
    "fixed below": inside("", "position:fixed;top:100%"),
    "fixed right": inside("", "position:fixed;top:0;left:100%"),
    "transparent": inside("", "color:transparent"),
    "transparent oklch": inside("", "color:oklch(.5 .1 20 / 0)"),
    "no fill": inside("", "-webkit-text-fill-color:transparent"),
    "no opacity": inside("opacity:.01"),
    "filtered": inside("filter:opacity(0)"),
    "masked": inside("mask-image:linear-gradient(transparent,transparent)"),
    "back face": inside(CARD, f"{FLIP};transform:rotateY(180deg)"),
    "front face, turned": inside(f"{CARD};transform:rotateY(180deg)", FLIP),
    "inside a back face": inside("backface-visibility:hidden;rotate:x 180deg"),
    "no scale": inside("scale:0"),
    "no font size": inside("font-size:0"),
    "under another animation": inside("animation:tint 1s infinite", "opacity:0"),
}  # fmt: skip
ARRIVING = {
    "fading in": inside("animation:fade 1s 99s both"),
    "sliding in": inside("", f"{FIXED};animation:slide 1s 99s both"),
    "opening": inside("overflow:hidden;animation:open 1s 99s both"),
    "own scrollbar": f"<div>{inside(f'{BOX};overflow:hidden', before=FAR)}<div class=list-scrollbar></div></div>",
}
STYLE = """<!doctype html><style>@keyframes fade{from{opacity:0}} @keyframes slide{from{translate:0 -100%}}
@keyframes open{from{height:0}} @keyframes tint{to{background:red}}</style>"""
POPOVERS = "document.querySelectorAll('[popover]').forEach(one => one.showPopover())"


def markup(cases):
    return "".join(
        html.replace("@@", f"[{name}]").replace("@", f'data-testid="{name}"') for name, html in cases.items()
    )


def verdict(reticle, claim):
    return reticle.assert_(predicate=claim, timeout_ms=0)["verified"]


def shown_of(reticle, names):
    return [name for name in names if verdict(reticle, text(f"[{name}]")) == "yes"]


def test_text_and_elements_are_shown_where_they_paint(reticle, site):
    reticle.navigate(url=site.page(STYLE + markup(HIDDEN | SHOWN), POPOVERS))
    want = dict.fromkeys(SHOWN, ("yes", "yes")) | dict.fromkeys(HIDDEN, ("no", "no"))
    got = {name: (verdict(reticle, text(f"[{name}]")), verdict(reticle, element(testid=name))) for name in want}
    assert {name: pair for name, pair in got.items() if pair != want[name]} == {}


def test_what_may_yet_come_into_sight_is_neither_shown_nor_absent(reticle, site):
    reticle.navigate(url=site.page(STYLE + markup(ARRIVING)))
    claims = [text(f"[{name}]", absent=True) for name in ARRIVING]
    claims += [text("[fading in]"), element(text="[fading in]", absent=True), element(testid="opening", state="hidden")]
    assert [verdict(reticle, join(*claims)) for join in (all_of, any_of)] == ["unknown", "unknown"]


def test_only_the_words_that_are_cut_off_are_hidden(reticle, site):
    reticle.navigate(url=site.page(f"<p style='{BOX};overflow:hidden'>[first] {'word ' * 50} [last]</p>"))
    assert shown_of(reticle, ["first", "last"]) == ["first"]


SIDES = {
    "left": inside("", "position:absolute;top:0;right:200vw"),
    "right": inside("", "position:absolute;top:0;left:200vw"),
    "below": "<div style='height:300vh'></div>" + inside(""),
}
DIALOG = "<div role=dialog style='position:fixed;inset:30%'>Sure?</div>"


def test_the_page_scrolls_as_far_as_its_direction_and_overflow_allow(reticle, site):
    pages = {
        ("", ""): ["right", "below"],
        ("html{direction:rtl}", ""): ["left", "below"],
        ("body{overflow-x:hidden}", ""): ["below"],
        ("body{overflow:hidden}", ""): [],
        ("body{overflow:hidden}", DIALOG): ["right", "below"],
        ("html,body{overflow:hidden;height:100%}", DIALOG): ["right", "below"],
        ("body{position:fixed;top:-100px;width:100%}", DIALOG): ["below"],
    }
    got = {}
    for css, extra in pages:
        reticle.navigate(url=site.page(f"<!doctype html><style>{css}</style>{markup(SIDES)}{extra}"))
        got[css, extra] = shown_of(reticle, SIDES)
    assert got == pages


def test_frames_show_what_their_parents_let_them(reticle, site):
    def frame(name, attributes=""):
        return (
            f"<iframe {attributes} srcdoc='<p id={name}>[{name}] 5</p><p style=height:300px></p>[{name} end]'></iframe>"
        )

    html = frame("near") + frame("stiff", "scrolling=no") + frame("parked", "style='position:absolute;top:-400px'")
    reticle.navigate(url=site.page(f"{html}<div style='height:300vh'></div>{frame('far')}<b>5</b>"))
    assert shown_of(reticle, ["near end", "stiff", "stiff end", "parked", "far"]) == ["near end", "stiff", "far"]
    assert [verdict(reticle, element(css=css, state="inViewport")) for css in ("#near", "#far")] == ["yes", "no"]
    for scope in ("#far", "iframe[scrolling]"):
        sides = {"left": {"from": "text", "scope": scope}, "right": {"from": "text", "scope": "b"}}
        assert verdict(reticle, {"kind": "compare", "as": "number", **sides}) == "yes", scope


def test_a_phone_shows_only_part_of_a_wide_page(reticle, site):
    html = "<meta name=viewport content='width=device-width,initial-scale=1'><button>Near</button>"
    reticle.navigate(url=site.page(f"<!doctype html>{html}<button style='margin-left:600px'>Far</button>"))
    reticle.viewport(width=375, height=667, mobile=True)
    asked = [("Near", "inViewport"), ("Far", "inViewport"), ("Far", "visible")]
    assert [verdict(reticle, element(name=name, state=state)) for name, state in asked] == ["yes", "no", "yes"]


def test_a_stand_in_is_driven_and_a_clipped_control_is_not(reticle, site):
    ways = ["opacity:0;position:absolute", "position:absolute;left:-9999px", "opacity:0;width:0;height:0",
            "position:absolute;width:1px;height:1px;clip:rect(0 0 0 0)"]  # fmt: skip
    boxes = "".join(f"<p><label><input type=checkbox style='{css}'>Box {n}</label>" for n, css in enumerate(ways))
    clipped = f"<div style='{BOX};overflow:hidden'>{FAR}<button onclick=say('Saved')>Save</button></div>"
    reticle.navigate(url=site.page(boxes + clipped))
    for n in range(len(ways)):
        box = {"role": "checkbox", "name": f"Box {n}"}
        assert verdict(reticle, element(**box)) == "yes"
        result = reticle.act_and_wait(action="click", target=box, until=element(**box, state="checked"))
        assert result["verified"] == "yes", result
    result = reticle.click(until=text("Saved"), timeout_ms=300)
    assert result["verified"] == "unknown" and "hidden" in result["because"], result


@pytest.mark.parametrize("claim", [text("Saved Bob now"), text("Sa\u200dved"), element(role="button", name="Bob")])
def test_format_characters_never_affect_a_match(reticle, site, claim):
    reticle.navigate(url=site.page("<p>Saved &#x2068;Bob&#x2069;&#x61c; now</p><button>&#x202a;Bob&#x202c;</button>"))
    assert verdict(reticle, claim) == "yes"
