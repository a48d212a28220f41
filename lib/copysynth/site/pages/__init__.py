"""What each notebook shows. Every function takes a `Page`, and computes what it says from the results."""
