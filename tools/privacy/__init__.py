"""A person's rows in this app: finding, exporting and erasing them, and keeping them out."""
