"""The verbs that end in a report."""
