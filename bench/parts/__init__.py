"""The parts of the benchmark. Each measures one thing, and has a section of the page."""
