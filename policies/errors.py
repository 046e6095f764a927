class PolicyError(Exception):
    """A change that cannot be published. The message names the cause, for staff to read."""
