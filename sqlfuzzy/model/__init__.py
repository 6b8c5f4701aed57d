"""Plain values: settings, terms, records, errors and a run's manifest."""
