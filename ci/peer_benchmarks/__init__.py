"""The benchmarks that ci/peers runs: one module for each peer."""
