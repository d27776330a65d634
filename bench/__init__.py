"""Benchmarks beside the peers, detection over the demo shop, and the soak. Run `python -m bench --help`."""
