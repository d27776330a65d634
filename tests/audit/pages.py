"""Parts of pages that have one fault each, and parts that only resemble one."""
# ruff: noqa: E501

SPIN = "<style>@keyframes spin { to { transform: rotate(360deg) } }</style>"
SPINNER = (
    SPIN + "<div class=spinner style='width: 20px; height: 20px; border: 2px solid; animation: spin 1s infinite'></div>"
)
BOX = "width: 100px; overflow: hidden; white-space: nowrap"

BROKEN = [
    ("broken-image", "<img alt=Fern src=/gone.png width=40 height=40>"),
    ("stuck-loading", SPINNER),
    ("debris", "<p>Hello, <b>undefined</b></p>"),
    ("debris", "<svg width=20 height=20><path d='M0,0L5,NaN'/></svg>"),
    ("debris", "<div><template shadowrootmode=closed><p>NaN%</p></template></div>"),
    ("debris", "<iframe title=Total srcdoc='<p>$NaN</p>'></iframe>"),
    ("overflow", "<div style='width: 3000px'>Banner</div>"),
    (
        "unreachable",
        f"<div style='{BOX}'><table><tr><td style='min-width: 120px'>Fern<td><button>Edit</button></table></div>",
    ),
    ("unreachable", "<p>Cart <button style='position: absolute; left: -9999px'>Pay</button></p>"),
    (
        "unreachable",
        "<p>Cart <button style='width: 0; height: 0; padding: 0; border: 0; overflow: hidden'>Pay</button></p>",
    ),
    (
        "covered",
        "<div style='position: relative; margin-top: 2000px'><button>Go</button><div style='position: absolute; inset: 0'></div></div>",
    ),
    ("invisible", "<p>Cart <button style='opacity: 0'>Go</button></p>"),
    ("clipped-text", "<p style='height: 8px; overflow: hidden'>Delivery</p>"),
    ("overlapping-text", "<div style='height: 2px'>Subtotal</div><div>Shipping</div>"),
    (
        "unreadable",
        "<div style='position: relative'><div style='height: 40px; background: #111'></div><div style='position: absolute; top: 0'>Dark</div></div>",
    ),
    ("unreadable", "<input aria-label=Name value=Ada style='color: oklch(1 0 0)'>"),
    ("unreadable", "<p style='background: #fff; opacity: .1'>Faded with its background</p>"),
    ("overlapping-text", "<p style='width: 60px; line-height: 3px'>Lines with no room</p>"),
    ("unnamed", "<button><svg width=9 height=9></svg></button>"),
]

ORDINARY = [
    "<a href=#main style='position: absolute; left: -9999px'>Skip to content</a>",
    "<label style='position: relative'><input type=checkbox style='position: absolute; opacity: 0'><span>☐</span> Gift</label>",
    "<style>.row { & button { opacity: 0 } &:hover button { opacity: 1 } }</style><div class=row>Fern <button>Edit</button></div>",
    "<nav style='position: fixed; top: 0; left: 0; width: 200px; transform: translateX(-100%)'><a href=#a>Home</a></nav>",
    "<div style='height: 0; overflow: hidden'><button>In a closed panel</button></div>",
    f"<div style='{BOX}'><div style='transform: translateX(0)'><a href=#a>The first slide is this one</a> <a href=#b>Second</a></div></div>",
    "<div style='overflow: auto'><table width=3000><tr><td>Fern<td align=right><button>Go</button></table></div>",
    f"<p style='{BOX}; text-overflow: ellipsis'>Delivery instructions for the driver</p>",
    "<div style='max-height: 26px; overflow: hidden'>One<br>Two<br><a href=#a>Three</a></div><button>Read more</button>",
    "<div style='position: relative'><input id=mail><label for=mail style='position: absolute; left: 4px; width: 150px'>Mail</label></div>",
    "<div style='position: relative'><button>Under a menu</button><ul role=menu style='position: absolute; inset: 0; margin: 0; background: #fff'>Open</ul></div>",
    "<div style='position: relative'>A card <a href=#a aria-label=Open style='position: absolute; inset: 0; opacity: 0'></a></div>",
    SPIN + "<div class=logo style='width: 20px; animation: spin 20s infinite'>R</div>",
    "<div role=progressbar aria-label=Quota><div style='width: 30%; height: 4px; background: red'></div></div>",
    "<button disabled style='color: #eee; background: #fff'>Send</button>",
    "<img alt=Later data-src=/later.png src='' width=20 height=20>",
    # Each of the rest was once a false finding on a real page.
    # FullCalendar: an event's title, of which most is clipped; and the dimmed days of another month.
    f"<div style='{BOX}; text-overflow: ellipsis; background: #38a; color: #fff'><span>All day event with a very long title indeed</span></div>",
    "<span style='color: #73879c; opacity: .3'>29</span>",
    # Ion.RangeSlider: the field that it replaces is all border.
    "<div style='position: relative'><input aria-label=Range style='position: absolute; width: 0; height: 0; padding: 0; z-index: -1'>A slider</div>",
    # AdminLTE: a card under a veil with an icon.
    "<div style='position: relative'><a href=#a>More info</a><div style='position: absolute; inset: 0; background: #fffb'><i>↻</i></div></div>",
    # Tabler: the navigation bar's pseudo-element is behind the page's title.
    "<style>.bar::after { content: ''; position: absolute; top: 100%; width: 100%; height: 40px; background: #123; z-index: -1 }</style>"
    "<div class=bar style='position: relative; height: 9px'></div><div style='color: #fff; height: 40px'>Overview</div>",
    # Tabler: a dark side bar's items, where they have yet to be scrolled to.
    "<div style='height: 20px; overflow: auto; background: #123; color: #fff'><div style='margin-top: 9000px'>Addons</div></div>",
    # This fits a phone, whose scrollbar takes no room.
    "<div style='width: 365px; margin-bottom: 2000px'>Banner</div>",
]

# Tabler and AdminLTE show spinners as examples, under headings such as these.
GALLERIES = [f"<h3>{title}</h3>{SPINNER}" for title in ("Placeholder", "Page loader", "Tabs overlay for loading")]
