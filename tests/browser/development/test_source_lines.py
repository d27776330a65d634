"""Source lines for scripts with no framework, through maps that the tests write."""

import json
from base64 import b64encode
from string import ascii_lowercase, ascii_uppercase, digits

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle_cdp.browser.sourcemaps import files, parse_stack
from reticle_cdp.browser.sourcemaps.decoding import SourceMap
from tests.support import Site
from tests.support.waiting import eventually

LONG, SHORT = 20_000, 200
CLEAN = {"kind": "console", "absent": True}
ORIGINAL = "// A cart.\n\nexport function save() {\n  explode();\n}\n"
BUILT = "function explode() { throw new Error('boom') }\ndocument.querySelector('button').onclick = () => explode();\n"


def vlq(number):
    rest, text = (-number << 1) | 1 if number < 0 else number << 1, ""
    while not text or rest:
        digit, rest = rest & 31, rest >> 5
        text += (ascii_uppercase + ascii_lowercase + digits + "+/")[digit | (32 if rest else 0)]
    return text


def mappings(rows):
    """Each row lists its (column, source, line)."""
    source = line = 0
    lines = []
    for row in rows:
        column, segments = 0, []
        for at, to_source, to_line in row:
            segments.append("".join(map(vlq, (at - column, to_source - source, to_line - line, 0))))
            column, source, line = at, to_source, to_line
        lines.append(",".join(segments))
    return ";".join(lines)


def plain_map(source="src/cart.ts"):
    """The first line of BUILT is a library's, and the second is line 4 of ORIGINAL."""
    sources = {"sources": ["node_modules/lib/index.js", source], "sourcesContent": ["", ORIGINAL]}
    return {"version": 3, **sources, "mappings": mappings([[(0, 0, 0)], [(0, 1, 3)]])}


def inline(source_map):
    return "data:application/json;base64," + b64encode(json.dumps(source_map).encode()).decode()


def save(project, name, text):
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    (project / name).write_bytes(text.encode())


@pytest.fixture
def load(reticle, site):
    def load(map_url=None, script=BUILT):
        site.file("/app.js", script + (f"//# sourceMappingURL={map_url}" if map_url else ""))
        reticle.navigate(url=site.file("/", '<!doctype html><button>Save</button><script src="/app.js"></script>'))

    return load


def blamed(reticle):
    result = reticle.click(until=CLEAN, timeout_ms=LONG)
    assert result["verified"] == "no"
    return result.get("source")


@pytest.mark.parametrize(
    ("source", "file", "text", "expected"),
    [
        ("src/cart.ts", "src/cart.ts", ORIGINAL, "src/cart.ts:4"),
        ("src/cart.ts", "src/cart.ts", "\ufeff" + ORIGINAL.replace("\n", "\r\n"), "src/cart.ts:4"),
        ("webpack://shop/./src/cart.ts?1f", "apps/web/src/cart.ts", ORIGINAL, "apps/web/src/cart.ts:4"),
        ("/container/my%20src/cart.ts", "my src/cart.ts", ORIGINAL, "my src/cart.ts:4"),
        ("src/cart.ts", "src/cart.ts", "// Added since.\n" + ORIGINAL, "src/cart.ts:5"),
        ("src/cart.ts", "src/cart.ts", ORIGINAL.replace("explode", "mended"), None),
        ("src/cart.ts", "lib/cart.ts", "another\nfile\nof\nthat\nname\n", None),
        ("../../outside.ts", "../outside.ts", ORIGINAL, None),
    ],
    ids=["plain", "BOM and CRLF", "monorepo", "container", "moved", "edited", "namesake", "outside"],
)
def test_the_file_on_disk_must_bear_the_map_out(reticle, project, load, source, file, text, expected):
    save(project, file, text)
    load(inline(plain_map(source)))
    assert blamed(reticle) == expected


def test_an_index_map_beside_its_script(reticle, site, project, load):
    save(project, "src/cart.ts", ORIGINAL)
    library = {"sources": ["vendor.js"], "ignoreList": [0], "mappings": "AAAA"}
    own = {"sourceRoot": "src", "sources": ["cart.ts"], "mappings": mappings([[(0, 0, 3)]])}
    sections = [{"offset": {"line": line, "column": 0}, "map": part} for line, part in enumerate([library, own])]
    load(site.file("/app.js.map", json.dumps({"version": 3, "sections": sections})))
    assert blamed(reticle) == "src/cart.ts:4"
    assert reticle.observe(action="network", urlContains=".map", assets=True)["total"] == 0


def test_a_map_rebuilt_since_the_load_is_not_used(reticle, site, project, load):
    save(project, "src/cart.ts", ORIGINAL)
    load(site.file("/app.js.map", json.dumps(plain_map())))
    site.file("/app.js", "// Rebuilt.\n" + BUILT)
    assert blamed(reticle) is None


@pytest.mark.parametrize("content", ["<html>", '{"mappings": 3}', '{"sources": ["src/cart.ts"], "mappings": "é;AEDA"}'])
def test_a_broken_map_gives_no_line(reticle, site, project, load, content):
    save(project, "src/cart.ts", ORIGINAL)
    load(site.file("/app.js.map", content))
    assert blamed(reticle) is None


def test_maps_come_only_from_allowed_origins(make_reticle, site, project):
    other = Site()
    try:
        reticle = make_reticle(deny_origins=(other.origin,))
        for map_url in (f"{other.origin}/api/map", f"/api/hop?redirect={other.origin}/api/map"):
            reticle.navigate(url=site.page(script=f"{BUILT}//# sourceMappingURL={map_url}"))
            assert blamed(reticle) is None
        assert site.count("hop", "GET") == 1 and not other.received
    finally:
        other.close()


def test_a_script_with_no_map_must_be_the_file_itself(reticle, project, load):
    save(project, "public/app.js", BUILT)
    load()
    assert blamed(reticle) == "public/app.js:1"
    ref = reticle.look(action="find", role="button")["elements"][0]["ref"]
    assert reticle.look(action="element", ref=ref)["source"] == "public/app.js:2"
    load(script="// What a server put before it.\n" + BUILT)
    assert blamed(reticle) is None


def test_an_inline_script(reticle, site, project):
    page = "<!doctype html>\r\n<button>Save</button> 🙂 <script>\r\n" + BUILT.replace("\n", "\r\n") + "</script>\r\n"
    save(project, "index.html", page)
    reticle.navigate(url=site.file("/", page))
    assert blamed(reticle) == "index.html:3"
    reticle.navigate(url=site.file("/", "<!-- From a template. -->\n" + page))
    assert blamed(reticle) is None


def test_what_a_failed_verdict_names(reticle, project, load, person, site):
    script = """const save = () => fetch('/api/save', {method: 'POST'});
      document.querySelector('button').addEventListener('click', () => {
        if (window.twice) save().then(() => {
          fetch('/api/save', {method: 'POST'}) });
        debugger;
      });"""
    save(project, "app.js", script)
    load(script=script)
    once = {"kind": "net", "method": "POST", "count": 1}
    assert reticle.click(until=once, timeout_ms=SHORT)["source"] == "app.js:2"
    tab = person.tab_at(site.origin)
    tab.evaluate("twice = true")
    assert reticle.click(until=once, timeout_ms=LONG)["source"] == "app.js:4"
    assert reticle.assert_(predicate=once)["source"] == "app.js:4"
    assert "source" not in reticle.click(until=once | {"count": 2}, timeout_ms=LONG)

    waiting = reticle.begin(
        "reticle_act_and_wait", target={"role": "button"}, action="click", until=once | {"count": 9}, timeout_ms=LONG
    )
    eventually(lambda: site.count("save") == 6, "the click")
    tab.close()
    lost = waiting.result(30)
    assert lost["verifiedReason"] == "observation_lost" and "source" not in lost


def test_a_listener_that_the_click_uses_up_is_still_named(reticle, project, load):
    script = "window.__VUE__ = true;\ndocument.querySelector('button').addEventListener('click', () => 0, {once: true})"
    save(project, "app.js", script)
    load(script=script)
    assert reticle.click(until={"kind": "net", "method": "POST"}, timeout_ms=SHORT)["source"] == "app.js:2"


def test_a_stamped_source(reticle, site, project):
    save(project, "src/Pay.tsx", "\n" * 6 + "<a/>")
    stamps = ["src/Save.tsx:12:4", f"{project}/src/Pay.tsx:7:0", "../elsewhere.tsx:1:1"]
    reticle.navigate(url=site.page("".join(f'<button data-reticle-source="{one}">Save</button>' for one in stamps)))
    refs = [one["ref"] for one in reticle.look(action="find", role="button")["elements"]]
    sources = [reticle.look(action="element", ref=ref).get("source") for ref in refs]
    assert sources == ["src/Save.tsx:12", "src/Pay.tsx:7", None]
    failed = reticle.act_and_wait(ref=refs[0], action="click", until={"kind": "net"}, timeout_ms=SHORT)
    assert failed["source"] == "src/Save.tsx:12"


segments = st.dictionaries(st.integers(0, 3000), st.tuples(st.integers(0, 2), st.integers(0, 5000)), max_size=5)


@given(st.lists(segments, min_size=1, max_size=5), st.integers(0, 5), st.integers(0, 3000))
def test_a_position_takes_the_last_segment_before_it_on_its_own_line(rows, row, column):
    encoded = mappings([[(at, *one[at]) for at in sorted(one)] for one in rows])
    mapped = SourceMap(json.dumps({"sources": ["0", "1", "2"], "mappings": encoded}).encode(), "").at((row, column))
    before = [at for at in (rows[row] if row < len(rows) else ()) if at <= column]
    assert (mapped and (int(mapped.original.url), mapped.line)) == (rows[row][max(before)] if before else None)


@given(*[st.lists(st.sampled_from("abcdef"), min_size=1, max_size=8)] * 2, st.integers(0, 8))
def test_a_line_that_has_moved_still_holds_its_text(tmp_path_factory, then, now, line):
    file = tmp_path_factory.getbasetemp() / "moved.js"
    file.write_text("\n".join(now))
    moved = files.line_now(file, "\n".join(then), line)
    assert moved is None or now[moved] == then[line]
    assert then != now or moved == (line if line < len(now) else None)


def test_frames_are_read_off_a_stacks_text():
    text = "Error: at http://no/a.js:1:1\n    at async B (webpack-internal:///(app)/./b.js:3:4)\n    at http://x:1/c.js?t=1:5:6"
    assert [(site.url, site.line, site.column) for site in parse_stack(text)] == [
        ("webpack-internal:///(app)/./b.js", 2, 3), ("http://x:1/c.js?t=1", 4, 5),
    ]  # fmt: skip
