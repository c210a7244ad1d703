"""The parts of `ci/peers gates`."""
