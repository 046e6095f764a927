"""Claims that something was done or that an order is in some state, and what bears them out."""
