"""Side-by-side benchmarks, with the baselines and stand-in weights that the tests also use."""
