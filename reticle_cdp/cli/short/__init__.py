"""Commands for agents that prefer a shell. Each is one tool call, which the daemon makes and puts into words.

Starting Python is most of their time, so they load only the lighter parts of the standard library.
"""

COMMANDS = {
    "go": "Load a page, starting the daemon and a browser if need be.",
    "look": "Show the page as a tree, with refs.",
    "click": "Click a control, and prove what follows.",
    "fill": "Set a field's value, and prove what follows.",
    "select": "Pick an option by its label, and prove what follows.",
    "check": "Tick a checkbox, radio button or switch, and prove what follows.",
    "press": "Press a key, and prove what follows.",
    "hover": "Move the pointer onto a control, and prove what follows.",
    "expect": "Wait for claims to hold. Requests count from the last action.",
    "audit": "Report what looks broken on this page, with no claim.",
}
