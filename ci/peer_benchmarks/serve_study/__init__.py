"""The parts of `ci/peers serve`."""
