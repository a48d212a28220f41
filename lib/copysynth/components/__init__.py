"""What systems, metrics and aligners are built on: identity, model files and users' own code."""
