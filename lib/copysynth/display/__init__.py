"""Objects that show themselves in any notebook."""
