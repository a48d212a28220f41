"""What every layer uses: errors, files, hashes, seeds and validated settings."""
