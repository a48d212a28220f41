"""A run folder and the work that fills it: ledger, array store, workers and attempts."""
