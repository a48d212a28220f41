"""Listening tests: making one from a run. `plan.ratings` reads what comes back."""
