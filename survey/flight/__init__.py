"""Reading what a drone brought home, and recording what the detector saw on it."""
