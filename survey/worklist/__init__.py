"""From a run's records to findings at towers."""
