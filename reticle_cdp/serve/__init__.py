"""The daemon: HTTP routes over the dispatch."""
