"""Roles and names agree with Chromium's own accessibility tree."""

# Chromium's names for what ARIA calls otherwise, or has no role for.
ARIA_FOR = {
    "image": "img", "DisclosureTriangle": "button", "ColorWell": "button", "Date": "textbox", "InputTime": "textbox",
    "DateTime": "textbox", "Iframe": "iframe",
}  # fmt: skip
PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
WIDGETS = f"""
<style>.star::before {{ content: "★ " }} .alt::after {{ content: "✓" / "done" }}</style>
<header data-t>Top</header><nav data-t aria-label=Main><a data-t href=/a>Home <b>page</b></a><a data-t id=x>No link</a></nav>
<main data-t><h1 data-t>Title <small>sub</small></h1><div data-t role=heading aria-level=3>Made up</div>
<section data-t aria-labelledby=sh><h2 id=sh>Named section</h2><header data-t>In</header><aside data-t id=y>Plain</aside></section>
<article data-t><footer data-t>By</footer></article><aside data-t>Beside</aside><search data-t>Find</search>
<form data-t aria-label=Sign-up><fieldset data-t><legend>Who</legend>
<label>Email <input data-t type=email></label><label for=p>Phrase</label><input data-t id=p type=password>
<input data-t placeholder=Hint><input data-t title=Tip placeholder=Hint><input data-t type=search aria-label=Query>
<label>One</label><label for=two>Two</label><label for=two>Three</label><input data-t id=two type=number>
<input data-t type=range aria-label=Volume><input data-t type=date aria-label=Day><input data-t type=color aria-label=Ink>
<input data-t list=towns aria-label=Town><datalist id=towns><option>Oslo</datalist>
<label><input data-t type=checkbox> Remind me in <input value=5 aria-label=count> days</label>
<label><input data-t type=radio> Small</label><label>Size <select data-t><option data-t>S<option data-t label=Large>L</select></label>
<select data-t multiple aria-label=Many><optgroup data-t label=Kinds><option data-t>A</optgroup></select>
<label>Note <textarea data-t>Draft</textarea></label><input data-t type=submit><input data-t type=reset>
<input data-t type=button value=Go><input data-t type=image alt=Send src="{PIXEL}"><label>Photo <input data-t type=file></label>
<label>Sum <output data-t>3</output></label><progress data-t aria-label=Load value=1 max=2></progress>
<meter data-t aria-label=Fuel value=.5></meter></fieldset></form>
<button data-t>  Save   <span>all</span><span hidden>not</span><span aria-hidden=true>x</span></button>
<button data-t><div>Two</div><div>blocks</div></button><button data-t>Line<br>break</button>
<button data-t><span>Jo</span><span>ined</span></button><button data-t class=star>Star</button><button data-t class=alt>Task</button>
<button data-t><img alt=Print src="{PIXEL}">now</button><button data-t title=Tool></button>
<button data-t><svg width=9 height=9><title>Close</title></svg></button><button data-t aria-label=" ">Blank label</button>
<button data-t id=self aria-labelledby="self what">Drop</button><span id=what hidden>file <b>one</b></span>
<button data-t aria-labelledby=nothing>Fallback</button><button data-t role=presentation>Still a button</button>
<button data-t style="text-transform: uppercase">Quiet</button><button data-t>Seen<span style="visibility: hidden">not</span></button>
<a data-t href=/c><h3>Card</h3><p>Text</p><ul><li>Point</ul></a><a data-t href=/d><span aria-label=Inner>x</span> more</a>
<img data-t alt=Logo src="{PIXEL}"><svg data-t role=img aria-label=Chart width=9 height=9></svg>
<ul data-t><li data-t>Item</ul><dl><dt data-t>Term<dd data-t>Meaning</dl><hr data-t><p data-t>Words <code data-t>x</code></p>
<blockquote data-t>Said</blockquote><figure data-t><img alt=a src="{PIXEL}"><figcaption>Caption</figcaption></figure>
<details data-t open><summary data-t>More</summary>Body</details><dialog data-t open aria-label=Ask style="position: static">?</dialog>
<table data-t><caption>Prices</caption><thead><tr data-t><th data-t>Name<th data-t>Cost</thead>
<tr data-t><th data-t>Tea<td data-t>3 <button>Buy</button></table>
<table data-t role=grid aria-label=Grid><tr data-t><td data-t>Cell<td>Other</table>
<div data-t role=tablist><div data-t role=tab>First</div></div><div data-t role=tabpanel aria-label=Pane>x</div>
<div data-t role=menu><div data-t role=menuitem>Open</div><div data-t role=menuitemcheckbox aria-checked=true>Wrap</div></div>
<div data-t role=tree><div data-t role=treeitem>Root<div role=group><div data-t role=treeitem>Leaf</div></div></div></div>
<div data-t role=listbox aria-label=List><div data-t role=option>Choice</div></div><div data-t role=switch aria-checked=false>Dark</div>
<div data-t role=alert>Oops</div><div data-t role=status>Fine</div><div data-t role=tooltip>Help</div>
<div data-t role="fancy button">Second role</div><div data-t role=textbox contenteditable aria-placeholder=Write></div>
<div data-t role=slider aria-valuenow=3 aria-label=Zoom>3</div><div data-t role=combobox aria-label=Pick>Now</div>
<div data-t role=button><template shadowrootmode=open>In <slot></slot> shadow</template>the</div>
<svg style="display: none"><symbol id=bin><title>Bin</title><path d="M0 0h9v9"/></symbol></svg>
<svg width=0 height=0><defs><g id=pen><title>Pen</title><path d="M0 0h9v9"/></g></defs></svg>
<button data-t><svg width=9 height=9><use href="#bin"/></svg></button>
<button data-t><svg width=9 height=9><use xlink:href="#pen"/></svg> it</button>
<button data-t>Awake<span inert> asleep</span></button>
<span id=far>Far <i inert>off</i></span><button data-t id=near>x</button>
<x-switch data-t>o</x-switch><x-switch data-t role=checkbox aria-label=Written>o</x-switch>
<script>near.ariaLabelledByElements = [far];
customElements.define('x-switch', class extends HTMLElement {{
  own = Object.assign(this.attachInternals(), {{role: 'switch', ariaLabel: 'Stated'}}) }})</script>
</main><footer data-t>End</footer>
"""  # noqa: E501


def chromium_says(tab):
    root = tab.send("DOM.getDocument")["root"]["nodeId"]
    for node in tab.send("DOM.querySelectorAll", nodeId=root, selector="[data-t]")["nodeIds"]:
        [ax] = tab.send("Accessibility.getPartialAXTree", nodeId=node, fetchRelatives=False)["nodes"]
        role = ax["role"]["value"]
        markup = tab.send("DOM.getOuterHTML", nodeId=node)["outerHTML"][:90]
        yield ARIA_FOR.get(role, role), " ".join(ax.get("name", {}).get("value", "").split()), markup


def test_each_widget_is_found_by_the_role_and_name_that_chromium_gives_it(reticle, site, person):
    numbered = "".join(f"{part}data-t={n}" for n, part in enumerate(WIDGETS.split("data-t")[:-1]))
    reticle.navigate(url=site.page(numbered + WIDGETS.split("data-t")[-1]))
    expected = list(chromium_says(person.tab_at(site.origin)))
    assert len(expected) == WIDGETS.count("data-t")
    disagreements = []
    for number, (role, name, markup) in enumerate(expected):
        css = f'[data-t="{number}"]'
        query = {"css": css, "role": role, "name": name}
        if not reticle.assert_(predicate={"kind": "element", "query": query, "state": "present"})["pass"]:
            [ours] = reticle.look(action="find", css=css)["elements"]
            disagreements.append(f"{markup}: Chromium has {role} {name!r}, we {ours['role']} {ours['name']!r}")
    assert not disagreements, "\n".join(disagreements)
