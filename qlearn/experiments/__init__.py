"""Many seeded runs on all cores, and honest statistics about them."""
