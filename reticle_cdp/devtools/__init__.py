"""The commands, events and types of the Chrome DevTools Protocol that we use, with one module for each domain.

`Page.navigate` is `Page.Navigate` here, and `frameId` is `frame_id`. To use another member or field, write the code
that uses it and run `python -m protocol.cdp`, which generates the domain modules.
"""
