"""One harness for Hitherto and its peers. docs/benchmarks.md says how it measures."""
